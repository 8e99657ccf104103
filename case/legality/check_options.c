// Drivers hand build options to a compiler, which has options that load code (-Xclang -load,
// -fplugin), read files (-include, -I, @FILE) and write them. So a file gets only those of the
// OpenCL API's "Compiler Options" that name nothing.
#include "case/legality/legality.h"

static const char harmless_options[] =
    "-w -Werror -g -cl-opt-disable -cl-strict-aliasing -cl-uniform-work-group-size "
    "-cl-no-subgroup-ifp -cl-kernel-arg-info -cl-single-precision-constant -cl-denorms-are-zero "
    "-cl-fp32-correctly-rounded-divide-sqrt -cl-mad-enable -cl-no-signed-zeros "
    "-cl-unsafe-math-optimizations -cl-finite-math-only -cl-fast-relaxed-math "
    "-cl-std=CL1.1 -cl-std=CL1.2 -cl-std=CL2.0 -cl-std=CL3.0";

static bool check_build(const struct step *build, struct error *error)
{
    for (const char *rest = build->options; *(rest += strspn(rest, " "));) {
        char option[64] = "";
        const size_t length = strcspn(rest, " ");
        memcpy(option, rest, MIN(length, sizeof option - 1));
        if (!has_word(harmless_options, option))
            return FAIL_AT(error, build->line,
                           "a file may not give the build option '%s', since a compiler's options "
                           "can load code; if you trust them, pass them with --build-options",
                           option);
        rest += length;
    }
    return true;
}

bool check_file_options(const struct launch *launch, struct error *error)
{
    for (size_t s = 0; s < launch->steps.count; s++)
        if (launch->steps.items[s].kind == STEP_BUILD &&
            !check_build(&launch->steps.items[s], error))
            return false;
    return true;
}
