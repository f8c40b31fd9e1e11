#pragma once

#include "strata_hip.h"
