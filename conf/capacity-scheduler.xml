<?xml version="1.0" encoding="UTF-8"?>
<!--
  An ordinary CapacityScheduler file. If you have one, keep it: guarantees, maximums, user limits,
  ACLs and placement rules mean what they meant. Only the order of jobs inside a queue changes.
-->
<configuration>
  <property>
    <name>yarn.scheduler.capacity.root.queues</name>
    <value>default,production</value>
  </property>

  <!-- Guarantees, in percent. A queue under its guarantee is served first, whatever the deadlines
       in other queues. With no maximum-capacity, each may borrow all that the other leaves idle. -->
  <property>
    <name>yarn.scheduler.capacity.root.default.capacity</name>
    <value>70</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.capacity</name>
    <value>30</value>
  </property>

  <!-- Hadoop's default of 1 stops each user at the queue's guarantee, even with a deadline at risk
       and the cluster idle. These factors let one user fill the cluster. -->
  <property>
    <name>yarn.scheduler.capacity.root.default.user-limit-factor</name>
    <value>2</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.user-limit-factor</name>
    <value>4</value>
  </property>

  <!-- The share of a queue that application masters may hold. An urgent job cannot start while it
       is used up. Hadoop's default of 0.1 suits a large cluster; on the demo's nine containers it
       would run one job at a time. -->
  <property>
    <name>yarn.scheduler.capacity.maximum-am-resource-percent</name>
    <value>0.5</value>
  </property>
</configuration>
