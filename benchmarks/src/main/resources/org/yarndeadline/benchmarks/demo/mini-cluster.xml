<?xml version="1.0" encoding="UTF-8"?>
<!-- What fits HDFS, YARN and MapReduce on one small machine. Not for production. -->
<configuration>
  <!-- Three containers a node. Sizes are only booked: the heaps below are far smaller. -->
  <property>
    <name>yarn.minicluster.yarn.nodemanager.resource.memory-mb</name>
    <value>3072</value>
  </property>
  <property>
    <name>yarn.scheduler.maximum-allocation-mb</name>
    <value>3072</value>
  </property>
  <property>
    <name>yarn.app.mapreduce.am.resource.mb</name>
    <value>1024</value>
  </property>
  <property>
    <name>mapreduce.map.memory.mb</name>
    <value>1024</value>
  </property>
  <property>
    <name>mapreduce.reduce.memory.mb</name>
    <value>1024</value>
  </property>

  <!-- Each block is on one host, so a map that lands anywhere else is not data-local. -->
  <property>
    <name>dfs.replication</name>
    <value>1</value>
  </property>

  <!-- Short-lived JVMs on few cores: start-up is most of their cost. -->
  <property>
    <name>yarndeadline.demo.jvm-options</name>
    <value>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote -Xms96m -Xmx256m</value>
  </property>
  <property>
    <name>yarn.app.mapreduce.am.command-opts</name>
    <value>${yarndeadline.demo.jvm-options}</value>
  </property>
  <property>
    <name>mapreduce.map.java.opts</name>
    <value>${yarndeadline.demo.jvm-options}</value>
  </property>
  <property>
    <name>mapreduce.reduce.java.opts</name>
    <value>${yarndeadline.demo.jvm-options}</value>
  </property>
  <property>
    <name>mapreduce.task.io.sort.mb</name>
    <value>32</value>
  </property>

  <!-- Jobs this short need quicker heartbeats than the default of a second. -->
  <property>
    <name>yarn.resourcemanager.nodemanagers.heartbeat-interval-ms</name>
    <value>250</value>
  </property>
  <property>
    <name>yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms</name>
    <value>250</value>
  </property>

  <!-- A spare attempt or an idle reduce would hold one of very few containers. -->
  <property>
    <name>mapreduce.map.speculative</name>
    <value>false</value>
  </property>
  <property>
    <name>mapreduce.reduce.speculative</name>
    <value>false</value>
  </property>
  <property>
    <name>mapreduce.job.reduce.slowstart.completedmaps</name>
    <value>0.8</value>
  </property>

  <!-- FairScheduler ignores locality unless it is told to wait for it. -->
  <property>
    <name>yarn.scheduler.fair.locality.threshold.node</name>
    <value>1.0</value>
  </property>
  <property>
    <name>yarn.scheduler.fair.locality.threshold.rack</name>
    <value>1.0</value>
  </property>

  <!-- Its default, a queue named for each user, fails for a user named root. -->
  <property>
    <name>yarn.scheduler.fair.user-as-default-queue</name>
    <value>false</value>
  </property>

  <!-- Free ports, so that two clusters can share a machine. "Fixed" means as they are set here. -->
  <property>
    <name>yarn.minicluster.fixed.ports</name>
    <value>true</value>
  </property>
  <property>
    <name>yarn.resourcemanager.address</name>
    <value>localhost:0</value>
  </property>
  <property>
    <name>yarn.resourcemanager.admin.address</name>
    <value>localhost:0</value>
  </property>
  <property>
    <name>yarn.resourcemanager.scheduler.address</name>
    <value>localhost:0</value>
  </property>
  <property>
    <name>yarn.resourcemanager.resource-tracker.address</name>
    <value>localhost:0</value>
  </property>
  <property>
    <name>yarn.nodemanager.aux-services</name>
    <value>mapreduce_shuffle</value>
  </property>
  <property>
    <name>yarn.nodemanager.aux-services.mapreduce_shuffle.class</name>
    <value>org.apache.hadoop.mapred.ShuffleHandler</value>
  </property>
  <property>
    <name>mapreduce.shuffle.port</name>
    <value>0</value>
  </property>
  <property>
    <name>mapreduce.jobhistory.address</name>
    <value>localhost:0</value>
  </property>
  <property>
    <name>mapreduce.jobhistory.admin.address</name>
    <value>localhost:0</value>
  </property>
  <property>
    <name>mapreduce.jobhistory.webapp.address</name>
    <value>localhost:0</value>
  </property>

  <!-- Stop quickly: pending log deletions would be awaited. The delay keeps the logs until then. -->
  <property>
    <name>yarn.nodemanager.log.retain-seconds</name>
    <value>0</value>
  </property>
  <property>
    <name>yarn.nodemanager.delete.debug-delay-sec</name>
    <value>86400</value>
  </property>

  <!-- If the cluster's JVM is killed outright, its application masters give up and exit. -->
  <property>
    <name>yarn.resourcemanager.connect.max-wait.ms</name>
    <value>10000</value>
  </property>
  <property>
    <name>yarn.resourcemanager.connect.retry-interval.ms</name>
    <value>1000</value>
  </property>
  <property>
    <name>ipc.client.connect.max.retries</name>
    <value>1</value>
  </property>
  <property>
    <name>yarn.app.mapreduce.am.scheduler.connection.wait.interval-ms</name>
    <value>10000</value>
  </property>

  <!-- A workstation's disk is often over the 90% at which a node turns unhealthy. -->
  <property>
    <name>yarn.nodemanager.disk-health-checker.enable</name>
    <value>false</value>
  </property>

  <!-- Clients submit to this cluster, and not to the in-process runner. -->
  <property>
    <name>mapreduce.framework.name</name>
    <value>yarn</value>
  </property>
</configuration>
