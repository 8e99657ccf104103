#include "testBase.h"

REGISTER_TEST(taken)
{
    return TEST_PASS;
}
