package org.yarndeadline.testing;

import java.util.Optional;
import java.util.OptionalLong;
import org.yarndeadline.model.Framework;
import org.yarndeadline.model.JobSpec;

/** Creates specs of batch jobs with no gang and no pipeline stage. */
public final class JobSpecs {
  private JobSpecs() {}

  public static JobSpec of(
      String id,
      long sequence,
      String user,
      Framework framework,
      String profile,
      OptionalLong runtimeMs) {
    return new JobSpec(
        id,
        sequence,
        user,
        framework,
        profile,
        runtimeMs,
        1,
        JobSpec.Kind.BATCH,
        Optional.empty(),
        "",
        profile);
  }
}
