// Runs one compute shader on buffers that are kept in files, with any Vulkan driver.
//
//   glslangValidator -V -g shader.comp -o shader.spv
//   g++ -std=c++17 run_shader.cpp -lvulkan -o run_shader
//   warploom run -- ./run_shader shader.spv --groups 4,1,1 input.bin output.bin
//
// The ith file is binding i of set 0, and is written back afterwards. Options:
//   --groups X,Y,Z     how many workgroups; 1,1,1 by default
//   --uniform FILE     the next binding, as a uniform buffer
//   --push WORD        the next word of the push constants
//   --address I        the next two, holding the device address of binding I
//   --constant ID=WORD a specialisation constant
//   --robust           with robust buffer access
//   --time N           runs it N times, each on the files' contents, and prints the least milliseconds that one took

#include <algorithm>
#include <chrono>

#include "compute.h"

struct Request {
    uint32_t groups[3] = {1, 1, 1};
    std::vector<std::string> files;
    std::vector<VkDescriptorType> types;
    std::vector<uint32_t> pushed;
    // A place among the pushed words, and a binding.
    std::vector<std::pair<size_t, size_t>> addresses;
    PipelineOptions pipeline;
    GpuOptions gpu;
    int timed_runs = 0;
};

static Request parse(std::vector<std::string> words) {
    Request request;
    auto number = [](const std::string &text) { return uint32_t(std::stoul(text, nullptr, 0)); };
    for (size_t i = 0; i < words.size(); i++) {
        std::string word = words[i];
        if (word == "--groups") {
            std::sscanf(words.at(++i).c_str(), "%u,%u,%u", &request.groups[0], &request.groups[1], &request.groups[2]);
        } else if (word == "--push") {
            request.pushed.push_back(number(words.at(++i)));
        } else if (word == "--address") {
            request.addresses.push_back({request.pushed.size(), number(words.at(++i))});
            request.pushed.resize(request.pushed.size() + 2);
        } else if (word == "--constant") {
            word = words.at(++i);
            request.pipeline.constants.push_back({number(word), number(word.substr(word.find('=') + 1))});
        } else if (word == "--robust") {
            request.gpu.robust = true;
        } else if (word == "--time") {
            request.timed_runs = number(words.at(++i));
        } else {
            request.types.push_back(word == "--uniform" ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : STORAGE);
            request.files.push_back(word == "--uniform" ? words.at(++i) : word);
        }
    }
    return request;
}

int main(int argc, char **argv) {
    if (argc < 2) return std::fputs("usage: run_shader SHADER.spv [OPTION]... [FILE]...\n", stderr), 2;
    Request request = parse({argv + 2, argv + argc});
    request.gpu.matrices = read_file(argv[1]).find("SPV_KHR_cooperative_matrix") != std::string::npos;
    Gpu gpu(request.gpu);

    std::vector<std::string> contents;
    std::vector<Buffer> buffers;
    for (auto &file : request.files) {
        contents.push_back(read_file(file));
        buffers.push_back(gpu.buffer(contents.back().size()));
    }
    for (auto [place, binding] : request.addresses) {
        VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                       buffers.at(binding).handle};
        VkDeviceAddress address = vkGetBufferDeviceAddress(gpu.device, &info);
        std::memcpy(&request.pushed[place], &address, sizeof address);
    }
    Pipeline pipeline = gpu.pipeline(argv[1], request.types, request.pipeline);
    VkDescriptorSet set = gpu.set(pipeline, {buffers.begin(), buffers.end()});
    VkCommandBuffer commands = gpu.record([&](VkCommandBuffer commands) {
        Gpu::bind(commands, pipeline, set);
        if (!request.pushed.empty()) Gpu::push(commands, pipeline, request.pushed);
        vkCmdDispatch(commands, request.groups[0], request.groups[1], request.groups[2]);
    });

    std::chrono::duration<double, std::milli> least = std::chrono::hours(24);
    for (int run = 0; run < std::max(request.timed_runs, 1); run++) {
        for (size_t i = 0; i < buffers.size(); i++)
            std::memcpy(buffers[i].mapping, contents[i].data(), buffers[i].bytes);
        auto start = std::chrono::steady_clock::now();
        VK(gpu.submit(commands));
        VK(vkQueueWaitIdle(gpu.queue));
        least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
    }
    if (request.timed_runs > 0) std::printf("%.3f ms on %s\n", least.count(), gpu.properties.deviceName);
    for (size_t i = 0; i < buffers.size(); i++)
        std::ofstream(request.files[i], std::ios::binary).write(buffers[i].as<char>(), buffers[i].bytes);
}
