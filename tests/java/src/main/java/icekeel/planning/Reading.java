package icekeel.planning;

import java.util.Collection;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.BoundPredicate;
import org.apache.iceberg.expressions.BoundTransform;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Not;
import org.apache.iceberg.expressions.Or;

/** Whether a row matches a bound filter. Engines differ in that, and a plan must serve them all. */
enum Reading {
  /** -0.0 is 0.0, as in IEEE 754. */
  SPECIFICATION,
  /** -0.0 is below 0.0. */
  JAVA;

  static boolean anyMatches(Expression bound, Schema schema, Row row) {
    return SPECIFICATION.matches(bound, schema, row) || JAVA.matches(bound, schema, row);
  }

  boolean matches(Expression bound, Schema schema, Row row) {
    if (bound instanceof Not not) {
      // As for Java and for SQL, null is neither below 1 nor "not below 1".
      return matches(not.child().negate(), schema, row);
    } else if (bound instanceof And and) {
      return matches(and.left(), schema, row) && matches(and.right(), schema, row);
    } else if (bound instanceof Or or) {
      return matches(or.left(), schema, row) || matches(or.right(), schema, row);
    } else if (bound instanceof BoundPredicate<?> predicate) {
      int id = predicate.ref().fieldId();
      Object value =
          predicate.term() instanceof BoundTransform<?, ?> term
              ? row.apply(term.transform(), schema, id)
              : row.get(schema, id);
      return holds(predicate.op(), value, literals(predicate));
    }
    return bound.op() == Operation.TRUE;
  }

  private static Collection<?> literals(BoundPredicate<?> predicate) {
    if (predicate.isLiteralPredicate()) {
      return Set.of(predicate.asLiteralPredicate().literal().value());
    }
    return predicate.isSetPredicate() ? predicate.asSetPredicate().literalSet() : Set.of();
  }

  private boolean holds(Operation operation, Object value, Collection<?> literals) {
    return switch (operation) {
      case IS_NULL -> value == null;
      case IS_NAN -> Values.isNaN(value);
      case NOT_NULL, NOT_NAN, NOT_EQ, NOT_IN, NOT_STARTS_WITH ->
          !holds(operation.negate(), value, literals);
      default ->
          value != null && literals.stream().anyMatch(each -> compares(operation, value, each));
    };
  }

  private boolean compares(Operation operation, Object value, Object literal) {
    if (Values.isNaN(value)) {
      return false;
    }
    int order =
        this == SPECIFICATION && isZero(value) && isZero(literal)
            ? 0
            : Values.compare(value, literal);
    return switch (operation) {
      case LT -> order < 0;
      case LT_EQ -> order <= 0;
      case GT -> order > 0;
      case GT_EQ -> order >= 0;
      case EQ, IN -> order == 0;
      case STARTS_WITH -> value.toString().startsWith(literal.toString());
      default -> throw new IllegalArgumentException(operation.name());
    };
  }

  static boolean isZero(Object value) {
    return Values.widest(value) instanceof Double number && number == 0;
  }
}
