#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "formats/found_files.hpp"
#include "formats/members.hpp"

namespace doctor::formats {

/// Follows a tar that may turn out to be the output of `docker save`, or an OCI layout. The order
/// of the layers is known only at its end, so this remembers what each one covers.
class ImageReader {
 public:
  /// For each member of the tar. It may read the member, if that is a manifest.
  void begin_member(const Member& member, ByteStream& bytes);
  /// For each member of that member.
  void add_to_layer(const Member& member);
  /// That member of the layer gave a result, so its hard links matter.
  void mark_as_listed(const std::string& name);
  /// The current member is neither an archive nor JSON, so it would be a layer of no known kind.
  void mark_as_unknown();

  /// Turns the files of the layers into those that a container would see. Says whether the tar is
  /// an image; if not, it changes nothing.
  bool flatten(const std::string& path, std::vector<FoundFile>& files);

 private:
  struct Layer {
    std::deque<std::uint64_t> covered;  ///< The hashes of the paths that it replaces or deletes.
    std::set<std::string> listed;
    std::multimap<std::string, std::string> other_names;
    bool is_unknown = false;
  };
  struct Image {
    std::string name;
    Strings layers;
  };

  std::vector<Image> docker_images() const;
  void add_oci_images(const std::string& manifest, const std::string& name, int depth,
                      std::vector<Image>& images);
  std::string visible_name(const Image& image, std::size_t level, const std::string& name) const;
  bool take_room(std::size_t bytes);

  std::map<std::string, std::string> manifests_;
  std::map<std::string, Layer> layers_;
  std::map<std::string, std::string> links_;
  Layer* layer_ = nullptr;
  std::size_t kept_bytes_ = 0;
  int manifests_followed_ = 0;
};

}  // namespace doctor::formats
