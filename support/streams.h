// Standard input, output and error, as a program inherits them.
#pragma once

// Call it first. Otherwise the next file or socket would get the number of a closed stream.
void streams_fill_closed(void);
