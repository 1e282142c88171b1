package org.yarndeadline.plan;

import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Role;

/**
 * Containers of one size, as the {@link ReservationLedger} checks and charges them.
 *
 * @param allocatedMb what the job has, with what this round has offered it
 * @param underGuarantee whether the job's queue is under its guarantee
 */
public record ContainerRequest(
    Job job,
    Estimate estimate,
    Role role,
    Resources size,
    int count,
    double allocatedMb,
    boolean underGuarantee) {
  public ContainerRequest withCount(int newCount) {
    return new ContainerRequest(job, estimate, role, size, newCount, allocatedMb, underGuarantee);
  }
}
