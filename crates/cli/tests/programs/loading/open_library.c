// Usage: open_library FUNCTION LIBRARY...  Opens each in turn, calls its FUNCTION if it has one, and closes it.
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    for (int i = 2; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        if (!library) return fprintf(stderr, "%s\n", dlerror()), 2;
        void (*function)(void) = (void (*)(void))dlsym(library, argv[1]);
        if (function) function();
        dlclose(library);
    }
    return 0;
}
