package org.yarndeadline.estimate;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.BoundedMaps;
import org.yarndeadline.model.Framework;
import org.yarndeadline.model.JobSpec;

/** Profiles of recurring jobs, each private to its user, and a cluster-wide one per framework. */
public final class History {
  /** About 3 MB. The profile of the least recently run job is evicted first. */
  static final int MAX_PROFILES = 10_000;

  private static final int PRIOR_WINDOW_RUNS = 100;

  record Key(String user, Framework framework, String name) {
    Key(JobSpec job) {
      this(job.user(), job.framework(), job.profile());
    }
  }

  private final Map<Key, Profile> profiles = new LinkedHashMap<>();
  private final Map<Framework, Profile> priors = new EnumMap<>(Framework.class);

  /** Returns the profile for {@code job}, or null. */
  @Nullable Profile findProfile(JobRecord job) {
    return job.stageProfile != null || job.spec.profile().equals(ProfileNames.NONE)
        ? job.stageProfile
        : findByName(job);
  }

  private @Nullable Profile findByName(JobRecord job) {
    Profile profile = profiles.get(job.key);
    for (int index = 0; profile == null && index < job.formerKeys.size(); index++) {
      profile = profiles.get(job.formerKeys.get(index));
    }
    return profile;
  }

  Profile getPrior(Framework framework) {
    return priors.getOrDefault(framework, Profile.UNKNOWN);
  }

  void recordRun(JobSpec job, Profile run) {
    if (!run.hadNoWorkers()) {
      priors.put(job.framework(), getPrior(job.framework()).mergeRun(run, PRIOR_WINDOW_RUNS));
    }
    if (job.profile().equals(ProfileNames.NONE)) {
      return;
    }
    Key key = new Key(job);
    Profile previousProfile = Objects.requireNonNullElse(profiles.remove(key), Profile.UNKNOWN);
    profiles.put(key, previousProfile.withRun(run));
    BoundedMaps.evictEldest(MAX_PROFILES, profiles);
  }

  List<EstimatorState.RecurringJob> exportProfiles() {
    List<EstimatorState.RecurringJob> entries = new ArrayList<>(profiles.size());
    profiles.forEach((key, profile) ->
        entries.add(
            new EstimatorState.RecurringJob(key.user(), key.framework(), key.name(), profile)));
    return entries;
  }

  List<EstimatorState.Prior> exportPriors() {
    List<EstimatorState.Prior> entries = new ArrayList<>();
    priors.forEach(
        (framework, profile) -> entries.add(new EstimatorState.Prior(framework, profile)));
    return entries;
  }

  /**
   * Merges {@code storedState}. Profiles in memory are newer and take precedence. Of two priors,
   * the one with more runs is retained.
   */
  void restoreState(EstimatorState storedState) {
    Map<Key, Profile> currentProfiles = new LinkedHashMap<>(profiles);
    profiles.clear();
    for (EstimatorState.RecurringJob job : storedState.profiles()) {
      profiles.put(new Key(job.user(), job.framework(), job.name()), job.profile());
    }
    profiles.keySet().removeAll(currentProfiles.keySet());
    profiles.putAll(currentProfiles);
    BoundedMaps.evictEldest(MAX_PROFILES, profiles);
    for (EstimatorState.Prior prior : storedState.priors()) {
      priors.merge(
          prior.framework(),
          prior.profile(),
          (current, stored) -> stored.runCount() > current.runCount() ? stored : current);
    }
  }
}
