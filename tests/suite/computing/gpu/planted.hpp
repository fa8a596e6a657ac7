#pragma once

#include <cstdlib>
#include <string>

// PLANTED_FAULT names one fault to show.
inline bool planted(const std::string& fault) {
    const char* chosen = std::getenv("PLANTED_FAULT");
    return chosen && fault == chosen;
}
