// A program to tune from the window. Whatever it is asked, it leaves ran.txt in the folder that it starts in.
//   build LEVEL   fails at level 3, as a compiler would
//   run LEVEL     prints a rate that grows with the level
//   wait LEVEL    prints a line, and then marks that it lives for ten minutes
#include <chrono>
#include <fstream>
#include <iostream>
#include <string>
#include <thread>

int main(int count, char** words) {
    if (count < 3) {
        return 2;
    }
    const std::string job = words[1];
    const int level = words[2][0] - '0';
    std::ofstream mark("ran.txt", std::ios::app);
    mark << job << '\n' << std::flush;
    if (job == "build" && level == 3) {
        std::cerr << "rated.c:2:5: error: level 3 is not supported\n";
        return 1;
    }
    if (job == "run") {
        std::cout << "rate: 1 while warming up\nrate: " << 120 * level << " MB/s\ndone\n";
    }
    if (job == "wait") {
        std::cout << "step 1 of 2\n" << std::flush;
        for (int tick = 0; tick < 30'000; ++tick) {
            mark << '.' << std::flush;
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        }
    }
    return 0;
}
