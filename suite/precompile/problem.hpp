// One convolution, read from a row that gfxforge/catalog/convolutions.py wrote.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

struct Problem {
    std::string data_type, name;
    int directions = 0, transposed = 0, channels_last = 0, groups = 0;
    int batch = 0, in_channels = 0, out_channels = 0;
    std::vector<int> size, filter, pad, stride, dilation, output_pad;

    explicit Problem(const std::string& row) {
        std::istringstream words(row);
        std::size_t axes = 0;
        words >> data_type >> directions >> transposed >> channels_last >> groups;
        words >> batch >> in_channels >> out_channels >> axes;
        for (auto* numbers : {&size, &filter, &pad, &stride, &dilation, &output_pad}) {
            numbers->resize(axes);
            for (int& number : *numbers) words >> number;
        }
        if (!words) throw std::runtime_error("the row is cut short");
        words.ignore(row.size(), '#');
        std::getline(words >> std::ws, name);
    }
};
