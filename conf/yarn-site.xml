<?xml version="1.0" encoding="UTF-8"?>
<!--
  What the ResourceManager's yarn-site.xml needs. Copy the property into your own file, put the
  scheduler's jar on the ResourceManager's class path (share/hadoop/yarn/lib) and restart it.
  NodeManagers and clients need no change.

  The scheduler's own settings, yarn.scheduler.deadline.*, also go in this file. None is required.
-->
<configuration>
  <property>
    <name>yarn.resourcemanager.scheduler.class</name>
    <value>org.yarndeadline.DeadlineScheduler</value>
  </property>
</configuration>
