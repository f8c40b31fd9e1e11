// Stands in for the C library's headers. The functions are the real ones.
#pragma once

extern "C" {
int printf(const char* format, ...);
int dprintf(int descriptor, const char* format, ...);
int sscanf(const char* text, const char* format, ...);
int strcmp(const char* a, const char* b);
int strncmp(const char* a, const char* b, __SIZE_TYPE__ length);
char* getenv(const char* name);
int open(const char* path, int flags, ...);
long read(int descriptor, void* buffer, __SIZE_TYPE__ size);
int close(int descriptor);
}
