#include "formats/image.hpp"

#include <algorithm>
#include <set>

#include "util/json.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::formats {
namespace {

// Enough for some two million files.
constexpr std::size_t most_kept_bytes = 20U << 20;
constexpr std::size_t largest_manifest = 256U << 10;
constexpr int most_images = 256;

std::uint64_t path_hash(std::string_view path) { return std::hash<std::string_view>()(path); }

// No file has such a name, so it can stand for all that lower layers have in the folder.
std::string all_within(std::string_view folder) { return std::string(folder) + "//"; }

bool is_named_as_layer(std::string_view name) {
  return name.starts_with("blobs/") || contains(name, ".tar");
}

// Null where it is not JSON.
Json manifest_from(const std::string& text) {
  try {
    return parse_json(text);
  } catch (const InputError&) {
    return {};
  }
}

const Json& json_field(const Json& object, const char* name) {
  static const Json none;
  return object.contains(name) ? object[name] : none;
}

std::string json_word(const Json& json) { return json.is_string() ? json.get<std::string>() : ""; }

std::string blob_of(const Json& descriptor) {
  return "blobs/" + replace_all(json_word(json_field(descriptor, "digest")), ":", "/");
}

}  // namespace

bool ImageReader::take_room(std::size_t bytes) {
  kept_bytes_ += bytes;
  return kept_bytes_ <= most_kept_bytes;
}

void ImageReader::begin_member(const Member& member, ByteStream& bytes) {
  constexpr std::size_t cost_of_an_entry = 1024;
  layer_ = nullptr;
  const bool is_index = is_one_of(member.name, {"manifest.json", "index.json"});
  if (member.is_folder || (!is_index && !is_named_as_layer(member.name))) return;
  if (!take_room(cost_of_an_entry + member.name.size() + member.points_to.size())) return;
  // Docker's older layout has a layer that comes twice as a link.
  if (!member.has_data) {
    const std::string target = path::tidy("/" + member.name + "/../" + member.points_to);
    links_[member.name] = or_else(member.same_as, target.substr(1));
    return;
  }
  layer_ = &layers_[member.name];
  if (!starts_with_any(trim(bytes.peek(64)), {"{", "["})) return;
  const std::string_view text = bytes.peek(largest_manifest);
  if (text.size() < largest_manifest && contains_any(text, {"ayers\"", "\"manifests\""}) &&
      take_room(text.size())) {
    manifests_[member.name] = text;
  }
}

// The marks for deleted files are those of the OCI's image specification, in "layer.md".
void ImageReader::add_to_layer(const Member& member) {
  if (layer_ == nullptr || !take_room(sizeof(std::uint64_t) + 1)) return;
  const std::size_t name_at = member.name.rfind('/') + 1;
  const std::string folder = member.name.substr(0, name_at);
  const std::string name = member.name.substr(name_at);
  if (name == ".wh..wh..opq") {
    layer_->covered.push_back(path_hash(all_within(trim(folder, "/"))));
  } else if (name.starts_with(".wh.")) {
    layer_->covered.push_back(path_hash(folder + name.substr(4)));
  } else if (member.is_folder) {
    // It replaces a file of this name, and leaves a folder's files.
    layer_->covered.push_back(path_hash(member.name + "/"));
  } else {
    layer_->covered.push_back(path_hash(member.name));
  }
  if (layer_->listed.contains(member.same_as) && take_room(256 + 2 * member.name.size())) {
    layer_->other_names.emplace(member.same_as, member.name);
  }
}

void ImageReader::mark_as_listed(const std::string& name) {
  if (layer_ != nullptr && layer_->listed.size() < 2 * most_listed_files &&
      take_room(128 + name.size())) {
    layer_->listed.insert(name);
  }
}

void ImageReader::mark_as_unknown() {
  if (layer_ != nullptr) layer_->is_unknown = true;
}

std::vector<ImageReader::Image> ImageReader::docker_images() const {
  std::vector<Image> images;
  const Json manifest = manifest_from(value_in(manifests_, "manifest.json"));
  if (!manifest.is_array()) return images;
  for (const Json& entry : manifest) {
    if (!json_field(entry, "Layers").is_array() || !entry.contains("Config")) continue;
    const Json& tags = json_field(entry, "RepoTags");
    Image& image = images.emplace_back();
    if (tags.is_array() && !tags.empty()) image.name = json_word(tags[0]);
    for (const Json& layer : entry["Layers"]) image.layers.push_back(json_word(layer));
  }
  return images;
}

void ImageReader::add_oci_images(const std::string& manifest, const std::string& name, int depth,
                                 std::vector<Image>& images) {
  constexpr int deepest_index = 4;
  if (depth > deepest_index || ++manifests_followed_ > most_images) return;
  const Json json = manifest_from(value_in(manifests_, manifest));
  if (depth > 0 && json_field(json, "layers").is_array()) {
    Image& image = images.emplace_back(Image{name});
    for (const Json& layer : json["layers"]) image.layers.push_back(blob_of(layer));
  }
  for (const Json& entry : json_field(json, "manifests")) {
    const Json& tag =
        json_field(json_field(entry, "annotations"), "org.opencontainers.image.ref.name");
    const std::string cpu = json_word(json_field(json_field(entry, "platform"), "architecture"));
    // Docker lists its notes on a build so.
    if (cpu == "unknown") continue;
    const std::string whole_name = or_else(json_word(tag), name) + " " + cpu;
    add_oci_images(blob_of(entry), std::string(trim(whole_name)), depth + 1, images);
  }
}

// Empty where later layers hide the file under each of its names.
std::string ImageReader::visible_name(const Image& image, std::size_t level,
                                      const std::string& name) const {
  Strings names{name};
  const auto [first, last] = layers_.at(image.layers[level]).other_names.equal_range(name);
  for (auto link = first; link != last; ++link) names.push_back(link->second);
  for (const std::string& each : names) {
    Strings covers{each, each + "/", all_within("")};
    for (auto end = each.find('/'); end != std::string::npos; end = each.find('/', end + 1)) {
      append(covers, {each.substr(0, end), all_within(each.substr(0, end))});
    }
    const auto hides = [&](const std::string& later) {
      const auto layer = layers_.find(later);
      return layer != layers_.end() && std::ranges::any_of(covers, [&](const std::string& cover) {
               return std::ranges::binary_search(layer->second.covered, path_hash(cover));
             });
    };
    const auto above = image.layers.begin() + static_cast<std::ptrdiff_t>(level) + 1;
    if (std::none_of(above, image.layers.end(), hides)) return each;
  }
  return {};
}

bool ImageReader::flatten(const std::string& path, std::vector<FoundFile>& files) {
  constexpr std::size_t most_layers = 256;
  std::vector<Image> images = docker_images();
  if (images.empty()) add_oci_images("index.json", "", 0, images);
  const auto is_too_deep = [](const Image& image) { return image.layers.size() > most_layers; };
  // Without the whole picture each layer stands alone, so that no file is lost.
  if (images.empty() || std::ssize(images) > most_images || kept_bytes_ > most_kept_bytes ||
      std::ranges::any_of(images, is_too_deep)) {
    return false;
  }
  for (auto& [name, layer] : layers_) std::sort(layer.covered.begin(), layer.covered.end());

  const std::string mark(path::member_mark);
  std::vector<FoundFile> seen;
  std::set<const FoundFile*> in_layers;
  for (std::size_t number = 0; number < images.size(); ++number) {
    Image& image = images[number];
    std::string root = path + mark;
    if (images.size() > 1) root += or_else(image.name, formatted("image {}", number + 1)) + mark;
    for (std::string& layer : image.layers) layer = or_else(value_in(links_, layer), layer);
    for (std::size_t level = 0; level < image.layers.size(); ++level) {
      if (seen.size() > 2 * most_listed_files) return false;
      const std::string layer_path = path + mark + image.layers[level];
      const auto layer = layers_.find(image.layers[level]);
      if (layer == layers_.end() || layer->second.is_unknown) {
        const char* why = layer == layers_.end() ? "the image lacks this layer"
                                                 : "this layer is of no kind that the doctor knows";
        seen.push_back({.path = layer_path, .unread = why});
        continue;
      }
      for (const FoundFile& file : files) {
        if (!file.path.starts_with(layer_path + mark)) continue;
        const std::string inside = file.path.substr(layer_path.size() + mark.size());
        const std::string name(before(inside, mark));
        const std::string visible = visible_name(image, level, name);
        in_layers.insert(&file);
        if (visible.empty()) continue;
        seen.push_back(file);
        seen.back().path = root + visible + inside.substr(name.size());
      }
    }
  }
  for (const FoundFile& file : files) {
    if (!in_layers.contains(&file)) seen.push_back(file);
  }
  files = std::move(seen);
  return true;
}

}  // namespace doctor::formats
