package org.yarndeadline.web;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.AccessControlList;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.QueueACL;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.RMWebAppUtil;
import org.apache.hadoop.yarn.server.security.ApplicationACLsManager;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.forecast.TextFormat;
import org.yarndeadline.model.BoundedMaps;
import org.yarndeadline.outcome.Outcome;
import org.yarndeadline.pipeline.PipelineRunPlan;

/** The authenticated user of a request, and that user's permissions under YARN's ACLs. */
final class Caller {
  private static final int MAX_CACHED_ACLS = 10_000;

  private final Map<List<String>, Boolean> aclCache = new LinkedHashMap<>();
  private final ResourceManager rm;
  private final UserGroupInformation user;
  private final boolean authenticated;
  private final String address;
  private final @Nullable List<String> forwardedFor;
  private @Nullable Boolean viewAllAllowed;

  Caller(ResourceManager rm, HttpServletRequest request) throws HttpException {
    this.rm = rm;
    String staticUser =
        rm.getConfig()
            .get(
                CommonConfigurationKeys.HADOOP_HTTP_STATIC_USER,
                CommonConfigurationKeys.DEFAULT_HADOOP_HTTP_STATIC_USER);
    UserGroupInformation requestUser = getRequestUser(request);
    user = requestUser != null ? requestUser : UserGroupInformation.createRemoteUser(staticUser);
    authenticated =
        requestUser != null
            && !(UserGroupInformation.isSecurityEnabled()
                && requestUser.getUserName().equals(staticUser));
    address = request.getRemoteAddr();
    String proxies = request.getHeader("X-Forwarded-For");
    forwardedFor = proxies == null ? null : List.of(proxies.split(",", -1));
  }

  private static @Nullable UserGroupInformation getRequestUser(HttpServletRequest request)
      throws HttpException {
    try {
      return RMWebAppUtil.getCallerUserGroupInformation(request, /* usePrincipal= */ true);
    } catch (IllegalArgumentException exception) {
      throw createInvalidUserException(exception);
    }
  }

  /** For a name that is malformed, or that no rule in {@code auth_to_local} maps to a user. */
  static HttpException createInvalidUserException(IllegalArgumentException exception) {
    return new HttpException(
        HttpServletResponse.SC_BAD_REQUEST,
        "Hadoop does not accept this user name: "
            + TextFormat.sanitizeLine(String.valueOf(exception.getMessage())));
  }

  String getName() {
    return user.getShortUserName();
  }

  /** Returns the header that the ResourceManager's CSRF filter requires on a modifying request. */
  String getCsrfHeader() {
    return rm.getConfig().get(YarnConfiguration.RM_CSRF_CUSTOM_HEADER, "X-XSRF-HEADER");
  }

  String getAddress() {
    return address;
  }

  boolean canView(String jobId) {
    RMApp app = rm.getRMContext().getRMApps().get(ApplicationId.fromString(jobId));
    return app != null && canView(app);
  }

  /**
   * Returns whether the caller can view all jobs of {@code owner}, regardless of their ACLs and
   * including jobs not yet submitted.
   */
  boolean canViewJobsOf(String owner) {
    return canViewAll() || getName().equals(owner);
  }

  /** Returns whether the caller may see the name of {@code stage}, in a run of {@code owner}. */
  boolean canView(PipelineRunPlan.Stage stage, String owner) {
    return canViewJobsOf(owner)
        || (stage.hasJob() ? canView(stage.id()) : isQueueAdmin(stage.queue()));
  }

  boolean canView(RMApp app) {
    return hasAccess(ApplicationAccessType.VIEW_APP, app);
  }

  /**
   * Applies the same rules to the stored {@code outcome} of a job that YARN may no longer retain.
   */
  boolean canView(Outcome outcome) {
    if (canViewAll() || getName().equals(outcome.user())) {
      return true;
    }
    BoundedMaps.evictEldest(MAX_CACHED_ACLS, aclCache);
    return aclCache.computeIfAbsent(
        List.of(outcome.viewAcl(), outcome.queue()),
        unused ->
            (!outcome.viewAcl().isEmpty()
                    && new AccessControlList(outcome.viewAcl()).isUserAllowed(user))
                || isQueueAdmin(outcome.queue()));
  }

  /** Returns whether ACLs are disabled or the caller is an administrator. */
  boolean canViewAll() {
    if (viewAllAllowed == null) {
      ApplicationACLsManager acls = rm.getApplicationACLsManager();
      viewAllAllowed = !acls.areACLsEnabled() || acls.isAdmin(user);
    }
    return viewAllAllowed;
  }

  /** For a removed queue, checks the nearest existing ancestor. */
  private boolean isQueueAdmin(String path) {
    boolean removed =
        rm.getResourceScheduler() instanceof CapacityScheduler scheduler
            && scheduler.getQueue(path) == null
            && path.contains(".");
    return removed
        ? isQueueAdmin(StringUtils.substringBeforeLast(path, "."))
        : rm.getResourceScheduler().checkAccess(user, QueueACL.ADMINISTER_QUEUE, path);
  }

  /**
   * Returns whether the caller may kill {@code app}, by the same rules as the ResourceManager's own
   * REST API.
   */
  boolean canModify(RMApp app) {
    return authenticated && hasAccess(ApplicationAccessType.MODIFY_APP, app);
  }

  private boolean hasAccess(ApplicationAccessType access, RMApp app) {
    return rm.getApplicationACLsManager()
            .checkAccess(user, access, app.getUser(), app.getApplicationId())
        || rm.getQueueACLsManager()
            .checkAccess(user, QueueACL.ADMINISTER_QUEUE, app, address, forwardedFor);
  }
}
