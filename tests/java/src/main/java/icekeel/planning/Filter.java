package icekeel.planning;

import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.expressions.UnboundTerm;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** A filter on field ids, which can be put into the names of any schema. */
sealed interface Filter {
  record Constant(boolean value) implements Filter {}

  record Not(Filter child) implements Filter {}

  record And(Filter left, Filter right) implements Filter {}

  record Or(Filter left, Filter right) implements Filter {}

  record Test(
      Operation operation, NestedField column, Transform<?, ?> transform, List<Literal<?>> literals)
      implements Filter {
    private Expression named(String name) {
      UnboundTerm<Object> term = transform.isIdentity() ? Expressions.ref(name) : transformed(name);
      return literals.isEmpty()
          ? Expressions.predicate(operation, term)
          : Expressions.predicate(operation, term, List.<Object>copyOf(literals));
    }

    @SuppressWarnings("unchecked")
    private UnboundTerm<Object> transformed(String name) {
      return Expressions.transform(name, (Transform<?, Object>) transform);
    }
  }

  /** A test, and whether an odd number of nots is above it. */
  record Leaf(Test test, boolean negated) {
    /** As Java reads it: each not turns into the opposite operation. */
    Operation operation() {
      return negated ? test.operation().negate() : test.operation();
    }

    boolean is(Operation... operations) {
      return List.of(operations).contains(operation());
    }

    boolean isOrder() {
      return is(Operation.LT, Operation.LT_EQ, Operation.GT, Operation.GT_EQ);
    }

    boolean isTransformed() {
      return !test.transform().isIdentity();
    }

    int id() {
      return test.column().fieldId();
    }

    Type.TypeID type() {
      return test.column().type().typeId();
    }

    Stream<Object> literals() {
      return test.literals().stream().map(Literal::value);
    }
  }

  default Expression toExpression(IntFunction<String> names) {
    if (this instanceof Not not) {
      return Expressions.not(not.child().toExpression(names));
    } else if (this instanceof And and) {
      return Expressions.and(and.left().toExpression(names), and.right().toExpression(names));
    } else if (this instanceof Or or) {
      return Expressions.or(or.left().toExpression(names), or.right().toExpression(names));
    } else if (this instanceof Test test) {
      return test.named(names.apply(test.column().fieldId()));
    }
    return ((Constant) this).value() ? Expressions.alwaysTrue() : Expressions.alwaysFalse();
  }

  default List<Leaf> leaves() {
    return leaves(false).toList();
  }

  /** The filter in which the chosen leaves keep every row, or none. */
  default Filter fixing(Predicate<Leaf> chosen, boolean keep) {
    return fixing(chosen, keep, false);
  }

  private Stream<Leaf> leaves(boolean negated) {
    if (this instanceof Not not) {
      return not.child().leaves(!negated);
    } else if (this instanceof And and) {
      return Stream.concat(and.left().leaves(negated), and.right().leaves(negated));
    } else if (this instanceof Or or) {
      return Stream.concat(or.left().leaves(negated), or.right().leaves(negated));
    }
    return this instanceof Test test ? Stream.of(new Leaf(test, negated)) : Stream.empty();
  }

  private Filter fixing(Predicate<Leaf> chosen, boolean keep, boolean negated) {
    if (this instanceof Not not) {
      return new Not(not.child().fixing(chosen, keep, !negated));
    } else if (this instanceof And and) {
      return new And(
          and.left().fixing(chosen, keep, negated), and.right().fixing(chosen, keep, negated));
    } else if (this instanceof Or or) {
      return new Or(
          or.left().fixing(chosen, keep, negated), or.right().fixing(chosen, keep, negated));
    }
    return this instanceof Test test && chosen.test(new Leaf(test, negated))
        ? new Constant(keep != negated)
        : this;
  }
}
