// Passes its arguments to NVRTC, which it links, or opens from the path OPEN.
#include <dlfcn.h>

typedef int Compile(void* program, int count, char** options);
Compile nvrtcCompileProgram;

int main(int argc, char** argv) {
#ifdef OPEN
    Compile* nvrtcCompileProgram = (Compile*)dlsym(dlopen(OPEN, RTLD_NOW), "nvrtcCompileProgram");
#endif
    return nvrtcCompileProgram(argv, argc - 1, argv + 1);
}
