// present headless|display COUNT presents so many frames to each of two swapchains, and leaves without waiting.
// Frame n of swapchain c has the colour (n, 100 c, 200).
#include "../../../../../examples/vulkan/images.h"

static VkSurfaceKHR surface_for(Imager &gpu, std::string kind) {
    VkSurfaceKHR surface;
    if (kind == "headless") {
        VkHeadlessSurfaceCreateInfoEXT info{VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
        auto create = PFN_vkCreateHeadlessSurfaceEXT(vkGetInstanceProcAddr(gpu.instance, "vkCreateHeadlessSurfaceEXT"));
        VK(create(gpu.instance, &info, nullptr, &surface));
        return surface;
    }
    uint32_t one = 1;
    VkDisplayPropertiesKHR display;
    VkDisplayPlanePropertiesKHR plane;
    VK(vkGetPhysicalDeviceDisplayPropertiesKHR(gpu.card, &one, &display));
    VK(vkGetPhysicalDeviceDisplayPlanePropertiesKHR(gpu.card, &one, &plane));
    VkDisplayModeCreateInfoKHR mode{VK_STRUCTURE_TYPE_DISPLAY_MODE_CREATE_INFO_KHR, nullptr, 0, {{40, 30}, 60000}};
    VkDisplaySurfaceCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_DISPLAY_SURFACE_CREATE_INFO_KHR,
                                       .transform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                       .alphaMode = VK_DISPLAY_PLANE_ALPHA_OPAQUE_BIT_KHR,
                                       .imageExtent = mode.parameters.visibleRegion};
    VK(vkCreateDisplayModeKHR(gpu.card, display.display, &mode, nullptr, &info.displayMode));
    VK(vkCreateDisplayPlaneSurfaceKHR(gpu.instance, &info, nullptr, &surface));
    return surface;
}

static VkSwapchainKHR swapchain(Imager &gpu, VkSurfaceKHR surface, VkFormat format) {
    VkSurfaceCapabilitiesKHR can;
    VK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu.card, surface, &can));
    VkExtent2D size = can.currentExtent.width == ~0u ? VkExtent2D{21, 10} : can.currentExtent;
    return gpu.create(vkCreateSwapchainKHR, vkDestroySwapchainKHR,
                      {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                       .surface = surface,
                       .minImageCount = can.minImageCount,
                       .imageFormat = format,
                       .imageExtent = size,
                       .imageArrayLayers = 1,
                       .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                       .preTransform = can.currentTransform,
                       .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                       .presentMode = VK_PRESENT_MODE_FIFO_KHR});
}

int main(int, char **argv) {
    Imager gpu({.of_instance = {"VK_KHR_surface", "VK_EXT_headless_surface", "VK_KHR_display"},
                .of_device = {"VK_KHR_swapchain"}});
    VkSwapchainKHR chains[] = {swapchain(gpu, surface_for(gpu, argv[1]), VK_FORMAT_B8G8R8A8_UNORM),
                               swapchain(gpu, surface_for(gpu, argv[1]), RGBA8)};
    auto semaphore = [&] {
        return gpu.create(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
    };
    for (int frame = 0; frame < std::atoi(argv[2]); frame++) {
        VkSemaphore acquired[] = {semaphore(), semaphore()}, drawn = semaphore();
        uint32_t indices[2];
        VkCommandBuffer commands = gpu.record([&](VkCommandBuffer commands) {
            for (int chain : {0, 1}) {
                uint32_t count = 2;
                VkImage handles[2];
                VK(vkGetSwapchainImagesKHR(gpu.device, chains[chain], &count, handles));
                VK(vkAcquireNextImageKHR(gpu.device, chains[chain], ~0ull, acquired[chain], {}, indices + chain));
                Image image{{}, handles[indices[chain]]};
                VkImageSubresourceRange whole = image.whole();
                VkClearColorValue colour{{frame / 255.f, chain * 100 / 255.f, 200 / 255.f, 0}};
                Imager::change_layout(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
                vkCmdClearColorImage(commands, image.handle, GENERAL, &colour, 1, &whole);
                Imager::change_layout(commands, image, GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
            }
        });
        VkPipelineStageFlags stages[] = {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT};
        VkSubmitInfo work{VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 2, acquired, stages, 1, &commands, 1, &drawn};
        VK(vkQueueSubmit(gpu.queue, 1, &work, {}));
        VkResult results[] = {VK_NOT_READY, VK_NOT_READY};
        VkPresentInfoKHR present{VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, 1, &drawn, 2, chains, indices, results};
        VK(vkQueuePresentKHR(gpu.queue, &present));
        for (VkResult result : results) VK(result);
    }
    std::exit(0);
}
