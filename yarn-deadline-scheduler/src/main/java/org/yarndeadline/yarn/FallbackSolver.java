package org.yarndeadline.yarn;

import java.util.function.Consumer;
import org.yarndeadline.mcf.Assignment;
import org.yarndeadline.mcf.CostModel;
import org.yarndeadline.mcf.Problem;
import org.yarndeadline.mcf.Solver;

/**
 * The solver of one round. Uses {@code primary} until it throws, and {@code fallback} for that
 * problem and all later ones.
 */
final class FallbackSolver implements Solver {
  private final Solver primary;
  private final Solver fallback;
  private final Consumer<Throwable> errorHandler;
  private boolean primaryFailed;

  FallbackSolver(Solver primary, Solver fallback, Consumer<Throwable> errorHandler) {
    this.primary = primary;
    this.fallback = fallback;
    this.errorHandler = errorHandler;
  }

  @Override
  public Assignment solve(Problem problem, CostModel costs) {
    if (!primaryFailed) {
      try {
        return primary.solve(problem, costs);
      } catch (RuntimeException | Error exception) {
        primaryFailed = true;
        errorHandler.accept(exception);
      }
    }
    return fallback.solve(problem, costs);
  }

  boolean hasPrimaryFailed() {
    return primaryFailed;
  }
}
