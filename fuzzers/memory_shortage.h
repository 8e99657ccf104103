#pragma once

// From here on, running out of memory ends the program with a message and STATUS_UNTESTED, also
// inside SPIRV-Tools and Jansson.
void exit_when_out_of_memory(void);
