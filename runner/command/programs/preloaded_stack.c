// libspirvet-stack.so: preloaded into a command that has crashed and shown no stack.
#include "runner/child/child.h"

__attribute__((constructor)) static void start(void)
{
    report_crashes();
}
