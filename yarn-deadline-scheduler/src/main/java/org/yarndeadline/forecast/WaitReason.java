package org.yarndeadline.forecast;

import java.util.Arrays;

/** The reasons why a job waits. {@link WaitStatus} formats them and defines their amounts. */
public enum WaitReason {
  RECOVERING("recovering"),
  NO_NODES("no_nodes"),
  FITS_NO_NODE("fits_no_node"),
  EXCEEDS_QUEUE_MAXIMUM("exceeds_queue_maximum"),
  QUEUE_AM_LIMIT("queue_am_limit"),
  USER_AM_LIMIT("user_am_limit"),
  PARALLEL_APPS("parallel_apps"),
  ACTIVATION("activation"),
  QUEUE_MAXIMUM("queue_maximum"),
  USER_LIMIT("user_limit"),
  GANG("gang"),
  RESERVED("reserved"),
  HEADROOM_RESERVED("headroom_reserved"),
  DEADLINE_RESERVATION("kept"),
  NODE_RESERVED("node_held"),
  JOBS_AHEAD("jobs_ahead"),
  CLUSTER_FULL("cluster_full"),
  FRAGMENTED_CAPACITY("no_node_with_room"),
  PLACEMENT_RULES("placement_rules"),
  BETTER_NODE("better_node"),
  NEXT_ROUND("next_round"),
  CAPACITY_SCHEDULER("capacity_scheduler");

  private final String code;

  WaitReason(String code) {
    this.code = code;
  }

  /** Returns the serialized name, which REST responses and stored outcomes contain. */
  public String getCode() {
    return code;
  }

  /** Returns the reason whose serialized name is {@code code}. */
  public static WaitReason fromCode(String code) {
    return Arrays.stream(values())
        .filter(reason -> reason.code.equals(code))
        .findAny()
        .orElseThrow(() -> new IllegalArgumentException("Unknown wait reason code: " + code));
  }

  /**
   * Returns whether the job would be allocated the next resources that are released in its queue.
   */
  boolean isResourceShortage() {
    return switch (this) {
      case QUEUE_MAXIMUM, GANG, NODE_RESERVED, JOBS_AHEAD, CLUSTER_FULL, FRAGMENTED_CAPACITY ->
          true;
      default -> false;
    };
  }

  /** Whether only a change to the cluster, its settings or the request can end the wait. */
  public boolean isPermanent() {
    return this == NO_NODES || this == FITS_NO_NODE || this == EXCEEDS_QUEUE_MAXIMUM;
  }

  /** Returns a phrase that can follow "it waited". */
  public String getSummary() {
    return switch (this) {
      case RECOVERING -> "while the ResourceManager recovered";
      case NO_NODES, FITS_NO_NODE, PLACEMENT_RULES -> "for a node that it could run on";
      case QUEUE_AM_LIMIT, USER_AM_LIMIT -> "at an AM limit";
      case PARALLEL_APPS -> "at max-parallel-apps";
      case ACTIVATION -> "to be activated";
      case QUEUE_MAXIMUM, EXCEEDS_QUEUE_MAXIMUM -> "at a queue's maximum";
      case USER_LIMIT -> "at its user limit";
      case GANG -> "for resources for its whole gang";
      case RESERVED, HEADROOM_RESERVED, DEADLINE_RESERVATION ->
          "while capacity was reserved for other jobs";
      case NODE_RESERVED, FRAGMENTED_CAPACITY -> "for enough resources on one node";
      case JOBS_AHEAD -> "behind other jobs in its queue";
      case CLUSTER_FULL -> "for resources in a full cluster";
      case BETTER_NODE -> "for a faster or nearer node";
      case NEXT_ROUND, CAPACITY_SCHEDULER -> "for free resources to be allocated";
    };
  }
}
