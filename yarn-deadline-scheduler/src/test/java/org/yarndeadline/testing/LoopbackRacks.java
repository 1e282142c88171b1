package org.yarndeadline.testing;

import java.util.List;
import org.apache.hadoop.net.AbstractDNSToSwitchMapping;

/** Maps host 127.M.R.N to rack /rackR. Literal addresses need no DNS lookup. */
public final class LoopbackRacks extends AbstractDNSToSwitchMapping {
  public static String formatHost(int rack, int hostNumber) {
    return "127." + hostNumber / 255 + "." + rack + "." + (hostNumber % 255 + hostNumber / 255);
  }

  public static String resolveRack(String host) {
    return host.startsWith("127.") ? "/rack" + host.split("\\.", -1)[2] : "/default-rack";
  }

  @Override
  public List<String> resolve(List<String> names) {
    return names.stream().map(LoopbackRacks::resolveRack).toList();
  }

  @Override
  public void reloadCachedMappings() {}

  @Override
  public void reloadCachedMappings(List<String> names) {}
}
