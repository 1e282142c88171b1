package org.yarndeadline.benchmarks.bench;

import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.security.GroupMappingServiceProvider;
import org.apache.hadoop.security.Groups;

/**
 * Maps each user to a group of the same name. Hadoop's default mapping starts a process for each
 * synthetic user, which would inflate the first scheduler's measurements.
 */
final class IdentityGroupMapping implements GroupMappingServiceProvider {
  static void install() {
    var conf = new Configuration();
    conf.setClass(
        CommonConfigurationKeysPublic.HADOOP_SECURITY_GROUP_MAPPING,
        IdentityGroupMapping.class,
        GroupMappingServiceProvider.class);
    Groups.getUserToGroupsMappingServiceWithLoadedConfiguration(conf);
  }

  @Override
  public List<String> getGroups(String user) {
    return List.of(user);
  }

  @Override
  public void cacheGroupsRefresh() {}

  @Override
  public void cacheGroupsAdd(List<String> groups) {}
}
