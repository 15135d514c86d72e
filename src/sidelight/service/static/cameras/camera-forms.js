// The dialogs that add, change and remove a camera.

import { call } from "../shared/api.js";
import { ask } from "../shared/dialogs.js";
import { isolated } from "../shared/dom.js";
import { check, checkbox, field, ifEdited, input, named, select } from "../shared/fields.js";

/** Without a `camera`, it adds one. */
export async function editCamera(camera) {
  const { doors } = await call("GET", "doors");
  const name = input(camera?.name, { required: true });
  const url = input(camera?.url, {
    required: true,
    inputMode: "url",
    placeholder: "rtsp://user:password@192.168.1.40/stream",
  });
  const door = select(named(doors, "None: only announce"), camera?.door);
  const keepFaces = checkbox(camera?.keep_faces);
  const submit = () => {
    const json = {
      name: name.value.trim(),
      keep_faces: keepFaces.checked,
      ...ifEdited("url", url, camera?.url),
      ...ifEdited("door", door, camera?.door),
    };
    return camera ? call("PATCH", `cameras/${camera.id}`, { json }) : call("POST", "cameras", { json });
  };
  return ask({
    title: camera ? "Edit the camera" : "Add a camera",
    content: [
      field("Name", name),
      field(
        "Address",
        url,
        "An RTSP or MJPEG stream, or a device such as /dev/video0. Its password is never shown again, so type it anew if you change the address.",
      ),
      field("Door", door),
      check(
        "Keep each visitor's face for a day",
        keepFaces,
        "You can then add it to an enrolled person, which helps most at this camera. Strangers' faces are kept too.",
      ),
    ],
    action: "Save",
    submit,
  });
}

export function removeCamera({ id, name }) {
  return ask({
    title: ["Remove ", isolated(name), "?"],
    content: ["It is no longer watched, and its recent faces are erased. Its attempts stay in the log."],
    action: "Remove",
    danger: true,
    submit: () => call("DELETE", `cameras/${id}`),
  });
}
