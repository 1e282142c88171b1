package org.yarndeadline;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses PLUGIN_CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("/shaded/"))
          .importPackages("org.yarndeadline");

  @Test
  void planningDependsOnNoHadoopOrConcurrencyType() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "org.yarndeadline.model..",
            "org.yarndeadline.estimate..",
            "org.yarndeadline.preschedule..",
            "org.yarndeadline.place..",
            "org.yarndeadline.forecast..",
            "org.yarndeadline.plan..",
            "org.yarndeadline.pipeline..",
            "org.yarndeadline.reclaim..",
            "org.yarndeadline.round..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.hadoop..", "java.util.concurrent..", "org.yarndeadline.yarn..")
        .check(PLUGIN_CLASSES);
  }

  @Test
  void noClassReadsTheSystemClock() {
    noClasses()
        .should()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(Instant.class, "now")
        .check(PLUGIN_CLASSES);
  }

  @Test
  void packagesHaveNoDependencyCycles() {
    // The Policy API is a layer of its own, below the planner.
    slices()
        .matching("org.yarndeadline.(*)..")
        .should()
        .beFreeOfCycles()
        .check(PLUGIN_CLASSES.that(resideOutsideOfPackage("org.yarndeadline.preschedule.order")));
    // Checks each package as a separate slice, including the root package.
    slices().matching("org.(**)").should().beFreeOfCycles().check(PLUGIN_CLASSES);
  }
}
