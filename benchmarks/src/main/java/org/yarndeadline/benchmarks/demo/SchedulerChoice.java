package org.yarndeadline.benchmarks.demo;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler;
import org.yarndeadline.benchmarks.EnumNames;

/** The scheduler that a {@link MiniCluster} runs. */
public enum SchedulerChoice {
  DEADLINE,
  CAPACITY,
  FAIR,
  FIFO;

  void applyTo(Configuration conf) {
    String className =
        switch (this) {
          // Installed as an operator would install it: by the line in yarn-site.xml.
          case DEADLINE -> conf.get(YarnConfiguration.RM_SCHEDULER);
          case CAPACITY -> CapacityScheduler.class.getName();
          case FAIR -> FairScheduler.class.getName();
          case FIFO -> FifoScheduler.class.getName();
        };
    conf.set(YarnConfiguration.RM_SCHEDULER, className);
  }

  @Override
  public String toString() {
    return EnumNames.toKebabCase(this);
  }
}
