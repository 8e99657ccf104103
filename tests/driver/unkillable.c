// Preloaded into spirvet, this makes its workers look stuck in the kernel: SIGKILL does nothing.
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int kill(pid_t process, int number)
{
    return number == SIGKILL ? 0 : (int)syscall(SYS_kill, process, number);
}
