package dev.baton.engine.device;

import dev.baton.Api;
import dev.baton.engine.cache.FlatSource;
import java.util.regex.Pattern;

/**
 * For a rehearsal: numbers OpenCL's work-groups, and the work items in each, from the last to the first. A correct
 * kernel cannot tell, but a driver that always runs them in order now runs them in the opposite one. Unlike more
 * threads, that changes the order every time, and on a single core too.
 */
public final class ReversedThreads {
    /** The variable that turns it on. */
    public static final String VARIABLE = "BATON_REVERSE_THREADS";

    /** Code that can see a work item's real place in its group, where only the groups can be reversed. */
    private static final String KNOWS_ITS_LANE =
            "sub_group|work_group_(scan|broadcast)|%+(tid|laneid)|__builtin_amdgcn";

    private static final String PREFIX = """
            size_t baton_group_id(uint axis) { return get_num_groups(axis) - 1 - get_group_id(axis); }
            size_t baton_local_id(uint axis) { return LOCAL_ID; }
            size_t baton_global_id(uint axis) {
                return get_global_offset(axis) + baton_group_id(axis) * get_local_size(axis) + baton_local_id(axis);
            }
            size_t baton_local_linear_id(void) {
                return (baton_local_id(2) * get_local_size(1) + baton_local_id(1)) * get_local_size(0) + baton_local_id(0);
            }
            size_t baton_global_linear_id(void) {
                size_t id = 0;
                for (int axis = 2; axis >= 0; axis--) {
                    id = id * get_global_size(axis) + baton_global_id(axis) - get_global_offset(axis);
                }
                return id;
            }
            """;

    private ReversedThreads() {}

    /** The source, reversed if the variable is set and it is OpenCL C. */
    static FlatSource applyTo(FlatSource flat) {
        if (System.getenv(VARIABLE) == null || flat.source().api() != Api.OPENCL) {
            return flat;
        }
        boolean groupsOnly =
                Pattern.compile(KNOWS_ITS_LANE).matcher(flat.text()).find();
        StringBuilder text = new StringBuilder(PREFIX.replace(
                "LOCAL_ID", groupsOnly ? "get_local_id(axis)" : "get_local_size(axis) - 1 - get_local_id(axis)"));
        for (String id : new String[] {"group_id", "local_id", "global_id", "local_linear_id", "global_linear_id"}) {
            text.append("#undef get_" + id + "\n#define get_" + id + " baton_" + id + "\n");
        }
        return new FlatSource(flat.source(), text + flat.text(), flat.unresolved());
    }
}
