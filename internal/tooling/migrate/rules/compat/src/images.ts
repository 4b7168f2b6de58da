import { type IAgentRuntime, ModelType } from "@elizaos/core";

export interface ImageRequest {
  prompt: string;
  width: number;
  height: number;
  count?: number;
  /** The image model of 1.x takes no other option. */
  [ignored: string]: unknown;
}

/** Makes images. Each is a URL, which may be a data: URL. */
export async function generateImage(
  { prompt, width, height, count }: ImageRequest,
  runtime: IAgentRuntime,
): Promise<{ success: boolean; data?: string[]; error?: string }> {
  try {
    const images = await runtime.useModel(ModelType.IMAGE, { prompt, size: `${width}x${height}`, count });
    return { success: true, data: images.map((image) => image.url) };
  } catch (error) {
    return { success: false, error: error instanceof Error ? error.message : String(error) };
  }
}

export interface IImageDescriptionService {
  describeImage(imageUrl: string): Promise<{ title: string; description: string }>;
}

/** Describes images with the agent's model, which replaces 0.x's service. */
export function imageDescriber(runtime: IAgentRuntime): IImageDescriptionService {
  return { describeImage: (imageUrl) => runtime.useModel(ModelType.IMAGE_DESCRIPTION, { imageUrl }) };
}

export function generateCaption(image: { imageUrl: string }, runtime: IAgentRuntime) {
  return imageDescriber(runtime).describeImage(image.imageUrl);
}
