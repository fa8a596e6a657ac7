"""Trains ResNet-18 for three steps on the GPU, and in fp64 on the CPU."""

import copy

import torch
import torchvision

torch.manual_seed(0)
start = torchvision.models.resnet18(num_classes=10)
images, classes = torch.randn(3, 4, 3, 33, 33), torch.randint(10, (3, 4))


def train(*place):
    model = copy.deepcopy(start).to(*place)
    optimizer, losses = torch.optim.SGD(model.parameters(), lr=1e-4, momentum=0.9), []
    for batch, wanted in zip(images.to(*place), classes.to(place[0]), strict=True):
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(batch), wanted)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
        print(place[0], losses[-1], flush=True)
    moves = zip(model.cpu().double().parameters(), start.parameters(), strict=True)
    return torch.tensor(losses), torch.cat([(after - before).flatten() for after, before in moves])


(got_losses, got), (losses, wanted) = train("cuda", torch.float32), train("cpu", torch.float64)
torch.testing.assert_close(got_losses, losses, rtol=1e-2, atol=0)
error = ((got - wanted).norm() / wanted.norm()).item()
assert error < 0.05, error
print("the weights moved as on the CPU, within", error)
