#include "support/streams.h"

#include <fcntl.h>
#include <unistd.h>

void streams_fill_closed(void)
{
    // Reading input and writing results must still fail. Only messages may vanish.
    static const int modes[] = {
        [STDIN_FILENO] = O_WRONLY, [STDOUT_FILENO] = O_RDONLY, [STDERR_FILENO] = O_WRONLY};
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", modes[stream]);
}
