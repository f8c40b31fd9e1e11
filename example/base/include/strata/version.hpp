#pragma once

#define STRATA_VERSION "0.1.37-dev"
