#include "iceberg/metrics_report.h"

#include <strings.h>

ReportKind metrics_report_kind(const json_t *report)
{
    const char *type = json_get_text(report, "report-type");
    if (type && strcasecmp(type, "scan-report") == 0)
        return REPORT_SCAN;
    return type && strcasecmp(type, "commit-report") == 0 ? REPORT_COMMIT : REPORT_OTHER;
}

int64_t metrics_report_attempts(const json_t *report)
{
    const json_t *counter = json_object_get(json_object_get(report, "metrics"), "attempts");
    return larger(json_get_int(counter, "value"), 1);
}

static void check_metrics(const Node *report)
{
    Node metrics = node_member(report, "metrics");
    if (!node_is_object(&metrics))
        return;

    json_t *json = metrics.json;
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        Node metric = node_member(&metrics, json_object_iter_key(at));
        if (!metric.json)
            continue;
        if (member_present(&metric, "time-unit")) {
            member_text(&metric, "time-unit");
            member_long(&metric, "count");
            member_long(&metric, "total-duration");
        } else {
            member_text(&metric, "unit");
            member_long(&metric, "value");
        }
    }
}

static void check_scan(const Node *report)
{
    Node names = node_member(report, "projected-field-names");
    Node filter = node_member(report, "filter");
    member_int(report, "schema-id");
    member_ints(report, "projected-field-ids");
    node_texts(&names);
    if (!json_is_boolean(filter.json))
        member_text(&filter, "type");
}

bool metrics_report_check(const Node *report)
{
    member_text(report, "report-type");
    ReportKind kind = metrics_report_kind(report->json);
    if (kind == REPORT_SCAN) {
        check_scan(report);
    } else if (kind == REPORT_COMMIT) {
        member_long(report, "sequence-number");
        member_text(report, "operation");
    } else {
        return task_ok(report->task);
    }
    member_text(report, "table-name");
    member_long(report, "snapshot-id");
    member_text_map(report, "metadata");
    check_metrics(report);
    return task_ok(report->task);
}
