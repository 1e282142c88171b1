package org.yarndeadline.yarn.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The delegate handles each event exactly once, even if the handler throws. */
class ExceptionGuardTest {
  private final RoundCounters counts = new RoundCounters();
  private final ExceptionGuard exceptionGuard = new ExceptionGuard(counts);
  private final List<String> steps = new ArrayList<>();

  static Stream<Throwable> createThrowables() {
    return Stream.of(new IllegalStateException("a bug"), new OutOfMemoryError("Java heap space"));
  }

  @Test
  void delegateRunsWhereHandlerInvokesIt() {
    exceptionGuard.runAroundDelegate(
        this::runDelegate,
        delegate -> {
          steps.add("before");
          delegate.run();
          steps.add("after");
        });

    assertThat(steps).containsExactly("before", "delegate", "after");
    assertThat(counts.getExceptionCount()).isZero();
  }

  @ParameterizedTest
  @MethodSource("createThrowables")
  void handlerExceptionBeforeDelegateIsCountedAndDelegateRuns(Throwable throwable) {
    exceptionGuard.runAroundDelegate(this::runDelegate, delegate -> throwUnchecked(throwable));

    assertThat(steps).containsExactly("delegate");
    assertThat(counts.getExceptionCount()).isEqualTo(1);
  }

  @ParameterizedTest
  @MethodSource("createThrowables")
  void handlerExceptionAfterDelegateIsCountedAndDelegateRunsOnce(Throwable throwable) {
    exceptionGuard.runAroundDelegate(
        this::runDelegate,
        delegate -> {
          delegate.run();
          throwUnchecked(throwable);
        });

    assertThat(steps).containsExactly("delegate");
    assertThat(counts.getExceptionCount()).isEqualTo(1);
  }

  @ParameterizedTest
  @MethodSource("createThrowables")
  void delegateExceptionIsRethrown(Throwable throwable) {
    assertThatThrownBy(() ->
            exceptionGuard.runAroundDelegate(createThrowingDelegate(throwable), Runnable::run))
        .isSameAs(throwable);

    assertThat(steps).containsExactly("delegate");
    assertThat(counts.getExceptionCount()).isZero();
  }

  @ParameterizedTest
  @MethodSource("createThrowables")
  void delegateExceptionIsRethrownAfterHandlerException(Throwable throwable) {
    assertThatThrownBy(() ->
            exceptionGuard.runAroundDelegate(
                createThrowingDelegate(throwable),
                delegate -> throwUnchecked(new ArithmeticException())))
        .isSameAs(throwable);

    assertThat(steps).containsExactly("delegate");
    assertThat(counts.getExceptionCount()).isEqualTo(1);
  }

  private void runDelegate() {
    steps.add("delegate");
  }

  private Runnable createThrowingDelegate(Throwable throwable) {
    return () -> {
      runDelegate();
      throwUnchecked(throwable);
    };
  }

  private static void throwUnchecked(Throwable throwable) {
    if (throwable instanceof Error error) {
      throw error;
    }
    throw (RuntimeException) throwable;
  }
}
