package org.yarndeadline.forecast;

import java.util.List;

/**
 * A job's submission metadata. All components except {@code id} and {@code submittedAtMs} contain
 * user-supplied text.
 *
 * @param tagNotes a message for each invalid tag
 */
public record JobMetadata(
    String id,
    String name,
    String user,
    String type,
    List<String> tags,
    List<String> tagNotes,
    long submittedAtMs) {}
