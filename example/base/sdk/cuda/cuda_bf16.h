// Stands in for CUDA's bfloat16 support.
#pragma once

struct nv_bfloat16 { unsigned short bits; };
