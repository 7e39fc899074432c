#include "engine/compiler/families/tiling.h"

namespace tw {

Tiling Tiling::balanced(std::int64_t extent, std::int64_t units, std::int64_t unit) {
    const std::int64_t allUnits = divideUp(extent, unit);
    const std::int64_t tiles = divideUp(allUnits, units);
    const std::int64_t smallSize = allUnits / tiles * unit;
    const std::int64_t largeTiles = allUnits % tiles;
    const std::int64_t shortfall = allUnits * unit - extent;
    const std::int64_t partialTiles = shortfall > 0 ? 1 : 0;
    Tiling tiling;
    tiling.append(largeTiles, smallSize + unit);
    tiling.append(tiles - largeTiles - partialTiles, smallSize);
    tiling.append(partialTiles, smallSize - shortfall);
    return tiling;
}

Tiling Tiling::uniform(std::int64_t extent, std::int64_t size) {
    Tiling tiling;
    tiling.append(extent / size, size);
    tiling.append(extent % size > 0 ? 1 : 0, extent % size);
    return tiling;
}

void Tiling::append(std::int64_t count, std::int64_t size) {
    if (count > 0) {
        runs.push_back(runs.empty() ? TileRun{0, 0, count, size} : TileRun{this->count(), extent(), count, size});
    }
}

} // namespace tw
