package icekeel.planning;

import icekeel.oracle.Dice;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.util.ContentFileUtil;

/** Commits random snapshots with Java's own operations, and remembers what each one holds. */
final class History {
  private static final String MAIN = "main";

  private final Dice dice;
  private final Table table;
  private final Tally tally;
  private final Writer writer;
  private final Map<Long, Contents> contents = new LinkedHashMap<>();
  private final Map<Long, List<Data>> appended = new LinkedHashMap<>();
  private String branch = MAIN;

  History(Dice dice, Table table, Tally tally) {
    this.dice = dice;
    this.table = table;
    this.tally = tally;
    this.writer = new Writer(dice, table);
  }

  /** In the order of their commits. */
  List<Long> snapshots() {
    return List.copyOf(contents.keySet());
  }

  Contents contents(Snapshot snapshot) {
    return snapshot == null ? Contents.EMPTY : contents.get(snapshot.snapshotId());
  }

  /** Nothing, unless the snapshot is an append. */
  List<Data> appended(long snapshotId) {
    return appended.getOrDefault(snapshotId, List.of());
  }

  void step() {
    branch =
        dice.percent(70) || table.refs().isEmpty()
            ? MAIN
            : dice.pick(new TreeSet<>(table.refs().keySet()));
    if (live().data().isEmpty() || dice.percent(35)) {
      append(newData(4), dice.percent(50) ? table.newAppend() : table.newFastAppend());
    } else if (TableUtil.formatVersion(table) > 1 && dice.percent(55)) {
      rowDelta();
    } else {
      dice.<Runnable>oneOf(this::overwrite, this::compact, this::rewriteManifests, this::fork)
          .run();
    }
  }

  void fastAppend() {
    append(newData(1), table.newFastAppend());
  }

  private void append(List<Data> added, AppendFiles append) {
    added.forEach(data -> append.appendFile(data.file()));
    commit("append", append, live(), Contents.of(added));
    appended.put(head(), added);
  }

  private void overwrite() {
    Data removed = dice.pick(live().data());
    List<Data> added = dice.percent(70) ? newData(2) : List.of();
    OverwriteFiles overwrite = table.newOverwrite().deleteFile(asRead(removed).file());
    added.forEach(data -> overwrite.addFile(data.file()));
    commit(
        "overwrite", overwrite, live().without(Contents.of(List.of(removed))), Contents.of(added));
  }

  /** The new files keep an old sequence number, so older equality deletes apply to them. */
  private void compact() {
    Data removed = dice.pick(live().data());
    List<Data> added =
        writer.data(
            removed.rows().stream().map(row -> row.varied(dice, table.schema(), 100)).toList());
    RewriteFiles rewrite = table.newRewrite().validateFromSnapshot(head());
    rewrite.deleteFile(asRead(removed).file()).dataSequenceNumber(removed.sequence());
    added.forEach(data -> rewrite.addFile(data.file()));
    Contents after = live().without(Contents.of(List.of(removed)));
    commit(
        "compact", rewrite, after.with(Contents.of(added).at(removed.sequence())), Contents.EMPTY);
    forgetDroppedDeletes();
  }

  /** Java drops the delete files that are older than all data but the new files of a rewrite. */
  private void forgetDroppedDeletes() {
    Set<String> kept = new HashSet<>();
    for (ManifestFile manifest : table.snapshot(branch).deleteManifests(table.io())) {
      try (ManifestReader<DeleteFile> files =
          ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
        files.forEach(file -> kept.add(Delete.name(file)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    List<Delete> deletes =
        live().deletes().stream()
            .filter(delete -> kept.contains(Delete.name(delete.file())))
            .toList();
    contents.put(head(), new Contents(live().data(), deletes));
  }

  private void rewriteManifests() {
    branch = MAIN;
    Contents same = live();
    int groups = dice.between(1, 3);
    table.rewriteManifests().clusterBy(file -> file.fileSizeInBytes() % groups).commit();
    contents.put(head(), same);
    tally.count("rewrite manifests");
  }

  private void fork() {
    String name = "b" + table.refs().size();
    table.manageSnapshots().createBranch(name, dice.pick(snapshots())).commit();
  }

  private void rowDelta() {
    List<Data> added = dice.percent(50) ? newData(2) : List.of();
    Contents all = live().with(Contents.of(added).at(Long.MAX_VALUE));
    List<Data> targets =
        dice.several(1, 3, () -> dice.pick(all.data())).stream().distinct().toList();
    List<Delete> deletes = new ArrayList<>();
    List<Delete> replaced = new ArrayList<>();
    if (dice.percent(45)) {
      targets.forEach(target -> deletes.add(equality(target)));
    }
    if (deletes.isEmpty() || dice.percent(30)) {
      if (TableUtil.formatVersion(table) == 2) {
        targets.forEach(target -> deletes.add(writer.positions(target, all.data())));
      } else {
        deletes.addAll(writer.vectors(targets, all));
        targets.forEach(target -> replaced.addAll(vectorsOf(target)));
      }
    }
    RowDelta delta = table.newRowDelta().validateFromSnapshot(head());
    added.forEach(data -> delta.addRows(data.file()));
    deletes.forEach(delete -> delta.addDeletes(delete.file()));
    for (Data target : targets) {
      if (vectorsOf(target).stream().anyMatch(replaced::contains)) {
        asRead(target).deletes().stream()
            .filter(ContentFileUtil::isDV)
            .forEach(delta::removeDeletes);
      }
    }
    Contents kept = live().without(new Contents(List.of(), replaced));
    commit("row delta", delta, kept, new Contents(added, deletes));
  }

  private Delete equality(Data target) {
    int own = target.place().specId();
    PartitionSpec spec =
        writer.canUse(own) && dice.percent(65) ? table.specs().get(own) : writer.anySpec();
    return writer.equality(spec, dice.pick(target.rows()));
  }

  private List<Delete> vectorsOf(Data data) {
    return live().deletesOf(data).stream().filter(d -> d.kind() == Delete.Kind.VECTOR).toList();
  }

  private List<Data> newData(int mostBatches) {
    List<Data> old = live().data();
    Row like = old.isEmpty() || dice.percent(40) ? Row.EMPTY : dice.pick(old).rows().get(0);
    return dice.several(1, mostBatches, () -> writer.data(like)).stream()
        .flatMap(List::stream)
        .toList();
  }

  private void commit(String name, SnapshotUpdate<?> update, Contents kept, Contents added) {
    update.toBranch(branch);
    update.commit();
    contents.put(head(), kept.with(added.at(table.snapshot(branch).sequenceNumber())));
    tally.count(name);
  }

  /** Java only removes a file that is given to it as a scan describes it. */
  private FileScanTask asRead(Data data) {
    return Planners.tasksOf(table.newScan().useRef(branch)).stream()
        .filter(task -> task.file().location().equals(data.path()))
        .findFirst()
        .orElseThrow();
  }

  private long head() {
    return table.snapshot(branch).snapshotId();
  }

  private Contents live() {
    return contents(table.snapshot(branch));
  }
}
