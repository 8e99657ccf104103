#pragma once

#include "procs.h"
