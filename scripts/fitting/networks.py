"""The two small networks in PyTorch. sidelight.engines builds the same shapes from the exported arrays."""

import time

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from scripts.fitting.faces import grey


def block(inputs, outputs, stride=1, kernel=3):
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, 1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


def exposure_free(images, luminance):
    """Brightness relative to the picture's own mean: as square roots, and as one logarithm."""
    mean = luminance.mean((2, 3), keepdim=True) + 1
    return torch.cat(
        [torch.sqrt((images + 0.5) / mean) - 1, torch.log((luminance + 0.5) / mean + 0.02) / 2], 1
    )


def mixed_precision(x):
    return torch.autocast("cuda", torch.bfloat16, enabled=x.is_cuda)


class Geometry(nn.Module):
    """From a grey 96x96 view: landmarks (10), yaw, pitch, doubt, face logit, each engine's warp (20)."""

    def __init__(self):
        super().__init__()
        shapes = [
            (2, 16, 2),
            (16, 32, 2),
            (32, 32, 1),
            (32, 48, 2),
            (48, 48, 1),
            (48, 64, 2),
            (64, 64, 1),
            (64, 64, 2),
        ]
        self.layers = nn.Sequential(*(block(*shape) for shape in shapes))
        self.hidden = nn.Conv2d(64, 128, 3)
        self.heads = nn.Conv2d(128, 54, 1)
        nn.init.zeros_(self.heads.weight)
        nn.init.zeros_(self.heads.bias)

    def forward(self, views):
        with mixed_precision(views):
            features = self.layers(exposure_free(views, views).contiguous(memory_format=torch.channels_last))
        return self.heads(self.hidden(features.float()).relu()).flatten(1)


class Relighter(nn.Module):
    """A U-Net that sees a face beside its mirror image, and draws it in even light."""

    def __init__(self, widths=(24, 32, 48, 64)):
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(block(inputs, outputs, 2, 4 if inputs == 8 else 3), block(outputs, outputs))
            for inputs, outputs in zip((8, *widths), widths, strict=False)
        )
        self.up = nn.ModuleList(
            nn.Sequential(nn.Conv2d(inputs, outputs, 1), block(outputs, outputs))
            for inputs, outputs in zip(widths[:0:-1], widths[-2::-1], strict=True)
        )
        self.last = nn.Conv2d(widths[0], 12, 3, padding=1)
        nn.init.zeros_(self.last.weight)

    def forward(self, faces):
        planes = exposure_free(faces, grey(faces))
        x = torch.cat([planes, planes.flip(3)], 1).contiguous(memory_format=torch.channels_last)
        skips = []
        with mixed_precision(faces):
            for stage in self.down:
                x = stage(x)
                skips.append(x)
            for (narrow, merge), skip in zip(self.up, skips[-2::-1], strict=True):
                x = merge(F.interpolate(narrow(x), scale_factor=2) + skip)
            x = F.pixel_shuffle(self.last(x), 2)
        return 127.5 + 127.5 * torch.tanh(x.float() + 0.7 * planes[:, :3])


def export(network, path):
    """Every convolution in order, with its batch normalisation folded in, at half precision."""
    modules = list(network.eval().modules())
    arrays = {}
    for module, following in zip(modules, [*modules[1:], None], strict=True):
        if isinstance(module, nn.Conv2d):
            if isinstance(following, nn.BatchNorm2d):
                module = nn.utils.fuse_conv_bn_eval(module, following)
            number = len(arrays) // 3
            arrays |= {
                f"weights{number}": module.weight.detach().half().cpu().numpy(),
                f"bias{number}": module.bias.detach().half().cpu().numpy(),
                f"step{number}": np.array([module.stride[0], module.padding[0]]),
            }
    np.savez_compressed(path, **arrays)


def restored(network, path):
    """The network as `export` saved it, frozen."""
    stored, convolutions = np.load(path), []
    for module in list(network.modules()):
        if isinstance(module, nn.Conv2d):
            convolutions.append(module)
        for name, child in module.named_children():
            if isinstance(child, nn.BatchNorm2d):
                setattr(module, name, nn.Identity())
    for number, module in enumerate(convolutions):
        module.weight, module.bias = (
            nn.Parameter(torch.tensor(stored[f"{part}{number}"]).float()) for part in ("weights", "bias")
        )
    return network.eval().requires_grad_(False)


def train(network, loss_of_batch, steps, rate):
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.08)
    network.train()
    torch.backends.cudnn.benchmark = True
    start = time.monotonic()
    for step in range(steps):
        losses = loss_of_batch()
        optimiser.zero_grad()
        sum(losses.values()).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        schedule.step()
        if step % max(steps // 5, 1) == 0 or step == steps - 1:
            print(
                step,
                f"{time.monotonic() - start:.0f} s",
                {name: round(loss.item(), 3) for name, loss in losses.items()},
                flush=True,
            )
    network.eval()
