#include "support/clock.h"

#include <time.h>

double clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void clock_sleep(double seconds)
{
    const time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

#define TIMESTAMP_FORMAT "%Y-%m-%dT%H:%M:%SZ"

const char *timestamp_write(char text[TIMESTAMP_BYTES], int64_t seconds)
{
    struct tm parts = {0};
    gmtime_r(&(time_t){seconds}, &parts);
    text[strftime(text, TIMESTAMP_BYTES, TIMESTAMP_FORMAT, &parts)] = '\0';
    return text;
}

int64_t timestamp_parse(const char *text)
{
    struct tm parts = {0};
    return strptime(text, TIMESTAMP_FORMAT, &parts) ? timegm(&parts) : 0;
}
