// scenes FOLDER NAME... draws each of those scenes into FOLDER/NAME.png. With no arguments, it lists them.
#include "fragments.h"
#include "multisampling.h"
#include "passes.h"
#include "primitives.h"
#include "tessellation.h"
#include "textures.h"
#include "vertices.h"

int main(int argc, char **argv) {
    if (argc == 1)
        for (auto &[name, _] : scenes) std::puts(name.c_str());
    for (int i = 2; i < argc; i++) {
        Painter gpu;
        gpu.save(scenes.at(argv[i])(gpu), std::string(argv[1]) + "/" + argv[i] + ".png");
    }
}
