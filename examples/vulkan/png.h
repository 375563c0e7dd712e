// Writes a picture as a PNG file, without compressing it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

// Each pixel is four bytes: red, green, blue and alpha.
inline void write_png(const std::string &path, uint32_t width, uint32_t height, const void *pixels) {
    auto word = [](uint32_t value) {
        return std::string{char(value >> 24), char(value >> 16), char(value >> 8), char(value)};
    };
    auto chunk = [&](const std::string &type_and_data) {
        uint32_t crc = ~0u;
        for (uint8_t byte : type_and_data) {
            crc ^= byte;
            for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
        }
        return word(type_and_data.size() - 4) + type_and_data + word(~crc);
    };
    std::string rows, stream = "\x78\x01";
    for (size_t y = 0; y < height; y++)
        rows.append(1, 0).append(static_cast<const char *>(pixels) + 4 * width * y, 4 * width);
    for (size_t start = 0; start < rows.size(); start += 0xffff) {
        size_t size = std::min<size_t>(0xffff, rows.size() - start);
        stream += {char(start + size == rows.size()), char(size), char(size >> 8), char(~size), char(~size >> 8)};
        stream.append(rows, start, size);
    }
    uint32_t sum = 1, sum_of_sums = 0;
    for (uint8_t byte : rows) sum = (sum + byte) % 65521, sum_of_sums = (sum_of_sums + sum) % 65521;

    std::ofstream file(path, std::ios::binary);
    file << "\x89PNG\r\n\x1a\n" << chunk("IHDR" + word(width) + word(height) + std::string{8, 6, 0, 0, 0});
    file << chunk("IDAT" + stream + word(sum_of_sums << 16 | sum)) << chunk("IEND") << std::flush;
    if (!file) std::fprintf(stderr, "cannot write %s\n", path.c_str()), std::exit(1);
}
