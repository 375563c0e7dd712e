use crate::support::*;

const LINEAR_FILTER: u32 = 1;

fn sample(fixture: &Fixture, resource: &CUDA_RESOURCE_DESC, flags: u32) -> f32 {
    let how = CUDA_TEXTURE_DESC { filter_mode: LINEAR_FILTER, flags, ..Default::default() };
    let texture = get!(|texture| cuTexObjectCreate(texture, resource, &how, null()));
    let (gate, result) = (upload(&[0u64]), upload(&[0f32]));
    fixture.launch(c"await", DEFAULT_STREAM, gate, 1);
    fixture.launch(c"sample", DEFAULT_STREAM, result, texture);
    // A launch that is queued may still use it.
    ok!(cuTexObjectDestroy(texture));
    fails!(INVALID_VALUE, cuTexObjectDestroy(texture));
    fixture.launch(c"append", stream(1), gate, 1);
    download(result)
}

#[test]
fn a_mipmap_level_is_an_array_to_fill_and_sample() {
    let fixture = Fixture::new();
    let shape =
        CUDA_ARRAY3D_DESCRIPTOR { width: 4, height: 2, format: CU_AD_FORMAT_FLOAT, channels: 1, ..Default::default() };
    let mipmap = get!(|mipmap| cuMipmappedArrayCreate(mipmap, &shape, 2));
    let array = get!(|array| cuMipmappedArrayGetLevel(array, mipmap, 1));
    let level = get!(|shape| cuArrayGetDescriptor_v2(shape, array));
    assert_eq!((level.width, level.height), (2, 1));
    fails!(INVALID_VALUE, cuMemcpyHtoA_v2(array, 4, [1f32, 2.0].as_ptr().cast(), 8));
    ok!(cuMemcpyHtoA_v2(array, 0, [1f32, 2.0].as_ptr().cast(), 8));
    let resource = CUDA_RESOURCE_DESC { kind: CU_RESOURCE_TYPE_ARRAY, resource: Resource { array }, flags: 0 };
    assert_eq!(sample(&fixture, &resource, CU_TRSF_READ_AS_INTEGER), 1.5);
    ok!(cuMipmappedArrayDestroy(mipmap));
    fails!(INVALID_HANDLE, cuArrayDestroy(array));
}

#[test]
fn pitched_bytes_are_read_as_fractions() {
    let fixture = Fixture::new();
    let address = upload(&[255u8; 64]);
    let resource = |height, pitch| {
        let pitched =
            PitchedResource { address, format: CU_AD_FORMAT_UNSIGNED_INT8, channels: 1, width: 2, height, pitch };
        CUDA_RESOURCE_DESC { kind: CU_RESOURCE_TYPE_PITCH2D, resource: Resource { pitched }, flags: 0 }
    };
    assert_eq!(sample(&fixture, &resource(2, 32), 0), 1.0);
    fails!(INVALID_VALUE, cuTexObjectCreate(&mut 0, &resource(3, 32), &Default::default(), null()));
    fails!(INVALID_VALUE, cuTexObjectCreate(&mut 0, &resource(2, 2), &Default::default(), null()));
}
