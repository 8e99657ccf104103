#pragma once

// From here on, running out of memory ends the program with a message and STATUS_UNTESTED, also
// inside SPIRV-Tools, Jansson and MPFR.
void exit_when_out_of_memory(void);
