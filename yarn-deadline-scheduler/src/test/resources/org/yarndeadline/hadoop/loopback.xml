<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property>
    <name>yarn.resourcemanager.hostname</name>
    <value>127.0.0.1</value>
  </property>
  <property>
    <name>yarn.resourcemanager.address</name>
    <value>127.0.0.1:0</value>
  </property>
  <property>
    <name>yarn.resourcemanager.scheduler.address</name>
    <value>127.0.0.1:0</value>
  </property>
  <property>
    <name>yarn.resourcemanager.resource-tracker.address</name>
    <value>127.0.0.1:0</value>
  </property>
  <property>
    <name>yarn.resourcemanager.admin.address</name>
    <value>127.0.0.1:0</value>
  </property>
  <property>
    <name>yarn.resourcemanager.webapp.address</name>
    <value>127.0.0.1:0</value>
  </property>
  <!-- Hadoop's own store has one folder for the whole machine. -->
  <property>
    <name>yarn.node-attribute.fs-store.impl.class</name>
    <value>org.yarndeadline.testing.NoAttributeStore</value>
  </property>
  <!-- Mock nodes have names that nothing resolves. -->
  <property>
    <name>hadoop.security.token.service.use_ip</name>
    <value>false</value>
  </property>
</configuration>
