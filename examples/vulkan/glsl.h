// Compiles GLSL as the program runs, with glslangValidator.
#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

#include "compute.h"

// The name's ending says which stage it is for, as in "sky.frag". The text needs no #version.
// If GLSL_CACHE names a folder, results are kept there.
inline std::string compile_glsl(const std::string &name, std::string text) {
    namespace fs = std::filesystem;
    if (text.find("#version") == std::string::npos) text = "#version 460\n" + text;
    const char *cache = std::getenv("GLSL_CACHE");
    fs::path parent = cache ? cache : fs::temp_directory_path();
    fs::path kept = parent / std::to_string(std::hash<std::string>{}(name + text));
    if (cache && fs::exists(kept)) return read_file(kept);

    fs::create_directories(parent);
    std::string folder = parent / "glsl-XXXXXX";
    if (!mkdtemp(folder.data())) std::perror(folder.c_str()), std::exit(1);
    std::string source = fs::path(folder) / name, output = source + ".spv";
    std::ofstream(source) << text;
    const char *words[] = {"glslangValidator", "--quiet", "--target-env", "vulkan1.3", "-g",
                           source.c_str(),     "-o",      output.c_str(), nullptr};
    int child, status = 1;
    if (posix_spawnp(&child, words[0], nullptr, nullptr, const_cast<char **>(words), environ) == 0)
        waitpid(child, &status, 0);
    std::string code = status == 0 ? read_file(output) : "";
    if (cache && status == 0) fs::rename(output, kept);
    fs::remove_all(folder);
    if (status != 0) std::fprintf(stderr, "glslangValidator is missing, or refuses %s\n", name.c_str()), std::exit(1);
    return code;
}
