package org.yarndeadline.testkit.am;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * An AM's pending request counts by host, rack and {@code *}. Changed rows are sent as absolute
 * counts, which do not reflect allocations that the AM has not pulled yet.
 */
public final class RequestTable {
  private record Key(int priority, long requestId, String resourceName) {}

  private static final class Row {
    final String resourceName;
    ContainerSpec spec;
    int count;

    Row(String resourceName, ContainerSpec spec) {
      this.resourceName = resourceName;
      this.spec = spec;
    }
  }

  private final Map<Key, Row> rows = new LinkedHashMap<>();
  private Set<Row> changedRows = new LinkedHashSet<>();

  /**
   * Adds {@code delta}, which may be negative, to the counts at {@code *} and at each of {@code
   * locations}, which are hosts and racks.
   */
  public void addCount(ContainerSpec spec, List<String> locations, int delta) {
    if (delta != 0) {
      locations.forEach(location -> editRow(spec, location).count += delta);
      editRow(spec, ResourceRequest.ANY).count += delta;
    }
  }

  /** Sets the counts at {@code *} and at each of {@code locations}, which are hosts and racks. */
  public void setCount(ContainerSpec spec, List<String> locations, int count) {
    locations.forEach(location -> editRow(spec, location).count = count);
    editRow(spec, ResourceRequest.ANY).count = count;
  }

  /** Marks every row with a positive count as changed, for a new attempt. */
  void resendAll() {
    changedRows.clear();
    rows.values().stream().filter(row -> row.count > 0).forEach(changedRows::add);
  }

  boolean hasChanges() {
    return !changedRows.isEmpty();
  }

  List<ResourceRequest> pullChanges() {
    if (changedRows.isEmpty()) {
      return List.of();
    }
    List<ResourceRequest> asks = new ArrayList<>(changedRows.size());
    for (Row row : changedRows) {
      var ask =
          new PlainResourceRequest(
              Priority.newInstance(row.spec.priority()),
              row.spec.requestId(),
              row.resourceName,
              Resources.clone(row.spec.size()),
              row.count);
      ask.setNodeLabelExpression(row.spec.partition());
      asks.add(ask);
    }
    // A cleared set would retain its largest capacity, and iterate over it at each clear.
    changedRows = new LinkedHashSet<>();
    return Collections.unmodifiableList(asks);
  }

  private Row editRow(ContainerSpec spec, String resourceName) {
    Row row =
        rows.computeIfAbsent(
            new Key(spec.priority(), spec.requestId(), resourceName),
            _ -> new Row(resourceName, spec));
    row.spec = spec;
    changedRows.add(row);
    return row;
  }
}
