/*
 * A pass for gcc, whose plugins are C++. The thread sanitizer passes over calls, and so misses a structure that one
 * takes or returns by value, the short copies that gcc later expands in place, and some intrinsics. This pass adds the
 * hooks for those.
 */
// clang-format off
#include <gcc-plugin.h>
#include <plugin-version.h>
#include <context.h>
#include <tree.h>
#include <tree-pass.h>
#include <basic-block.h>
#include <gimple.h>
#include <gimple-iterator.h>
#include <gimplify.h>
#include <gimplify-me.h>
#include <fold-const.h>
#include <tree-cfg.h>
#include <gimple-ssa.h>
#include <output.h>
// clang-format on

#include "sim/input/openmp/plugin/mark.h"

/* gcc loads no plugin without this symbol. */
int plugin_is_GPL_compatible;

namespace
{

/* As the sanitizer decides for assignments: what another thread could reach. */
bool may_be_shared(tree operand)
{
    if (operand == NULL_TREE || is_gimple_reg_type(TREE_TYPE(operand)) || !is_gimple_addressable(operand) ||
        int_size_in_bytes(TREE_TYPE(operand)) <= 0)
        return false;
    tree base = get_base_address(operand);
    return DECL_P(base) ? is_global_var(base) || TREE_ADDRESSABLE(base) : TREE_CODE(base) == MEM_REF;
}

gimple_seq hook_for_operand(built_in_function hook, tree operand, const gimple *call)
{
    gimple_seq sequence = nullptr;
    tree start = force_gimple_operand(build_fold_addr_expr(unshare_expr(operand)), &sequence, true, NULL_TREE);
    gcall *added = gimple_build_call(builtin_decl_implicit(hook), 2, start,
                                     build_int_cst(size_type_node, int_size_in_bytes(TREE_TYPE(operand))));
    gimple_set_location(added, gimple_location(call));
    gimple_seq_add_stmt(&sequence, added);
    return sequence;
}

/* Under the observer's name it is no built-in function, and so stays a call. */
void keep_copy_as_call(gcall *call)
{
    static const struct {
        built_in_function code;
        const char *name;
    } copies[] = {{BUILT_IN_MEMCPY, "__wrap_memmove"},
                  {BUILT_IN_MEMMOVE, "__wrap_memmove"},
                  {BUILT_IN_MEMSET, "__wrap_memset"},
                  {BUILT_IN_MEMCMP, "__wrap_memcmp"},
                  {BUILT_IN_MEMCMP_EQ, "__wrap_memcmp"}};
    for (const auto &copy : copies) {
        if (gimple_call_builtin_p(call, copy.code)) {
            gimple_call_set_fndecl(call, build_fn_decl(copy.name, gimple_call_fntype(call)));
            update_stmt(call);
        }
    }
}

/* Most intrinsics are plain loads and stores by now. Of those that still take a pointer, streaming stores are known. */
void hook_intrinsic(gimple_stmt_iterator *at, const gcall *call)
{
    const char *name = IDENTIFIER_POINTER(DECL_NAME(gimple_call_fndecl(call)));
    for (unsigned i = 0; i < gimple_call_num_args(call) && strstr(name, "prefetch") == nullptr; i++) {
        if (!POINTER_TYPE_P(TREE_TYPE(gimple_call_arg(call, i))))
            continue;
        gcall *added =
            strstr(name, "movnt") != nullptr && gimple_call_num_args(call) == 2
                ? gimple_build_call(
                      builtin_decl_implicit(BUILT_IN_TSAN_WRITE_RANGE), 2, unshare_expr(gimple_call_arg(call, 0)),
                      build_int_cst(size_type_node, int_size_in_bytes(TREE_TYPE(gimple_call_arg(call, 1)))))
                : gimple_build_call(
                      build_fn_decl("__tsan_unknown_access", build_function_type_list(void_type_node, NULL_TREE)), 0);
        gimple_set_location(added, gimple_location(call));
        gimple_set_block(added, gimple_block(call));
        gsi_insert_before(at, added, GSI_SAME_STMT);
        return;
    }
}

void hook_call(gimple_stmt_iterator *at, gcall *call)
{
    if (gimple_call_fndecl(call) != NULL_TREE && fndecl_built_in_p(gimple_call_fndecl(call), BUILT_IN_MD))
        hook_intrinsic(at, call);
    keep_copy_as_call(call);
    for (unsigned i = 0; i < gimple_call_num_args(call); i++)
        if (may_be_shared(gimple_call_arg(call, i)))
            gsi_insert_seq_before(at, hook_for_operand(BUILT_IN_TSAN_READ_RANGE, gimple_call_arg(call, i), call),
                                  GSI_SAME_STMT);
    if (!may_be_shared(gimple_call_lhs(call)))
        return;
    gimple_seq write = hook_for_operand(BUILT_IN_TSAN_WRITE_RANGE, gimple_call_lhs(call), call);
    if (!stmt_ends_bb_p(gsi_stmt(*at)))
        gsi_insert_seq_after(at, write, GSI_CONTINUE_LINKING);
    else if (edge onward = find_fallthru_edge(gsi_bb(*at)->succs))
        gsi_insert_seq_on_edge(onward, write);
}

const pass_data description = {GIMPLE_PASS, "regsim", OPTGROUP_NONE,  TV_NONE, PROP_ssa | PROP_cfg, 0,
                               0,           0,        TODO_update_ssa};

class CallOperands : public gimple_opt_pass
{
  public:
    explicit CallOperands(bool optimised) : gimple_opt_pass(description, g), is_for_optimised(optimised)
    {
    }

    opt_pass *clone() override
    {
        return new CallOperands(is_for_optimised);
    }

    bool gate(function *) override
    {
        return (flag_sanitize & SANITIZE_THREAD) != 0 && (optimize != 0) == is_for_optimised;
    }

    unsigned execute(function *body) override
    {
        basic_block block = nullptr;
        FOR_EACH_BB_FN(block, body)
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
            gcall *call = dyn_cast<gcall *>(gsi_stmt(at));
            if (call != nullptr && !gimple_call_internal_p(call))
                hook_call(&at, call);
        }
        gsi_commit_edge_inserts();
        return 0;
    }

  private:
    const bool is_for_optimised;
};

/* As a constructor, which no link drops. */
void leave_mark(void *, void *)
{
    if (asm_out_file != nullptr)
        (void)fputs("\t.pushsection .init_array,\"aw\"\n\t.balign 8\n\t.quad " PLUGIN_MARK "\n\t.popsection\n",
                    asm_out_file);
}

} // namespace

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version)
{
    if (strcmp(version->basever, gcc_version.basever) != 0)
        return 0;
    register_pass_info optimised = {new CallOperands(true), "tsan", 0, PASS_POS_INSERT_AFTER};
    register_pass_info plain = {new CallOperands(false), "tsan0", 0, PASS_POS_INSERT_AFTER};
    register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &optimised);
    register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &plain);
    register_callback(plugin->base_name, PLUGIN_FINISH_UNIT, leave_mark, nullptr);
    return 0;
}
