package org.yarndeadline.deadline;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.yarndeadline.estimate.ProfileNames;
import org.yarndeadline.model.Framework;
import org.yarndeadline.model.JobSpec;
import org.yarndeadline.model.PipelineStage;

/** An application as submitted, and the properties derived from its name, type and tags. */
public final class Submission {
  /**
   * The application's metadata from YARN.
   *
   * @param sequence increases with each submission
   */
  public record Application(
      String id,
      long sequence,
      String user,
      String name,
      String type,
      Collection<String> tags,
      long submittedAtMs) {}

  /**
   * The default names of servers and shells. With a fixed number of executors, these look exactly
   * like a busy batch job to YARN, so no behaviour can identify them.
   */
  private static final Pattern SERVER_NAME =
      Pattern.compile(
          "(?i)thrift jdbc/odbc server|[\\w.]{0,80}hivethriftserver2|spark connect server|spark shell"
              + "|pysparkshell|livy-session-\\d+|zeppelin|kyuubi_.*|flink session cluster");

  private final Application app;
  private final ZoneId zone;
  private final JobTags tags;
  private final Optional<PipelineStage> workflow;

  /**
   * Parses the tags and the name of {@code app}.
   *
   * @param zone the zone for times in tags that specify none
   */
  public Submission(Application app, ZoneId zone) {
    this.app = app;
    this.zone = zone;
    tags = JobTags.parse(app.tags(), Instant.ofEpochMilli(app.submittedAtMs()), zone);
    workflow = Workflows.findStage(app.name(), app.tags());
  }

  public Application getApplication() {
    return app;
  }

  public JobTags getTags() {
    return tags;
  }

  /**
   * Builds the spec. In order of precedence, each property comes from a tag, from {@code rule}, or
   * from the job's name and type.
   */
  JobSpec buildSpec(Optional<Rule> rule) {
    Optional<String> declaredProfile = tags.profile().or(() -> rule.flatMap(Rule::profile));
    JobSpec.Kind kind = determineKind(rule);
    // A session's name says nothing about the size of its next query.
    Function<UnaryOperator<String>, String> profileName =
        masker ->
            declaredProfile.orElseGet(
                () -> kind == JobSpec.Kind.SESSION ? ProfileNames.NONE : deriveProfileName(masker));
    return new JobSpec(
        app.id(),
        app.sequence(),
        app.user(),
        Framework.of(app.type()),
        profileName.apply(ProfileNames::of),
        tags.runtime().or(() -> rule.flatMap(Rule::runtime)).stream()
            .mapToLong(Duration::toMillis)
            .findAny(),
        tags.gangSize(),
        kind,
        tags.pipeline()
            .or(() -> rule.flatMap(Rule::pipeline))
            .or(() -> workflow.map(PipelineStage::pipeline))
            .map(this::createStage),
        rule.map(Rule::getKey).orElse(""),
        profileName.apply(ProfileNames::ofVersionFour));
  }

  /** Returns whether the job is known to be a session before it has behaved like one. */
  boolean isSession(Optional<Rule> rule) {
    return findDeclaredSession(rule).orElseGet(() -> SERVER_NAME.matcher(app.name()).matches());
  }

  /** Returns whether a tag or {@code rule} says that the job is a session, or that it is not. */
  Optional<Boolean> findDeclaredSession(Optional<Rule> rule) {
    return tags.session().or(() -> rule.flatMap(Rule::session));
  }

  /**
   * Returns the run's key, or empty without a run id. The jobs of an Oozie or Azkaban run share one
   * key even if their pipeline is renamed.
   */
  Optional<RunStartRegistry.Key> findRunKey(PipelineStage stage) {
    String pipeline =
        workflow
            .filter(workflowStage -> workflowStage.run().equals(stage.run()))
            .map(PipelineStage::pipeline)
            .orElse(stage.pipeline());
    return Optional.of(new RunStartRegistry.Key(app.user(), pipeline, stage.run()))
        .filter(key -> !key.run().isEmpty());
  }

  /**
   * Returns the deadline in the tags, with a duration or a time of day relative to {@code fromMs}.
   */
  Optional<Instant> findTagDeadline(long fromMs) {
    return tags.deadline().isEmpty() || fromMs == app.submittedAtMs()
        ? tags.deadline()
        : JobTags.parse(app.tags(), Instant.ofEpochMilli(fromMs), zone)
            .deadline()
            .or(tags::deadline);
  }

  private PipelineStage createStage(String pipeline) {
    return new PipelineStage(
        pipeline,
        tags.pipelineRun().or(() -> workflow.map(PipelineStage::run)).orElse(""),
        workflow.map(PipelineStage::name).orElse(""),
        tags.finalStage());
  }

  /** One Azkaban job may submit several applications, which differ only by name. */
  private String deriveProfileName(UnaryOperator<String> masker) {
    String byName = Workflows.isNamedByOozie(app.name()) ? "" : masker.apply(app.name());
    return workflow
        .map(
            stage -> stage.pipeline() + "/" + stage.name() + (byName.isEmpty() ? "" : "/" + byName))
        .orElse(byName);
  }

  private JobSpec.Kind determineKind(Optional<Rule> rule) {
    if (rule.flatMap(Rule::service).orElse(Framework.of(app.type()) == Framework.SERVICE)) {
      return JobSpec.Kind.SERVICE;
    }

    if (tags.gangSize() > 1 || app.type().toLowerCase(Locale.ROOT).contains("flink")) {
      return JobSpec.Kind.FRAGILE;
    }
    return isSession(rule) ? JobSpec.Kind.SESSION : JobSpec.Kind.BATCH;
  }
}
