#pragma once

#include "engine/workloads/staleness.h"
