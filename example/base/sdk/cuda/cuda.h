// Stands in for CUDA's driver interface.
#pragma once

typedef int CUdevice;
